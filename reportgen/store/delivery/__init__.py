"""Send each report to the recipients of `deliver`, once. `docs/delivery.md` gives the rules."""
