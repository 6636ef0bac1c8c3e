"""Charts. matplotlib draws the marks; their words are HTML, so they stay text and stay legible on a phone."""
