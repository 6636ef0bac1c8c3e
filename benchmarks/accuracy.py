"""The calibrations of trends, covariates, forecasts and alerts, through `reportgen.analyze`. About 25 minutes.

    python benchmarks/accuracy.py DATA_FOLDER [UNSEEN_FOLDER]

The folders are those of `forecast_accuracy.py`. The alert's rival needs R with the surveillance package.
"""

import sys

import alert_calibration
import covariate_calibration
import forecast_accuracy
import forecast_cases
import trend_calibration

if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    print("## Trends and steps\n")
    trend_calibration.main()
    print("\n## Covariates\n")
    covariate_calibration.simulated(200)
    print("\n## Forecasts\n")
    forecast_accuracy.main(*sys.argv[1:])
    forecast_cases.main(sys.argv[1])
    print("\n## Alerts\n")
    alert_calibration.main()
