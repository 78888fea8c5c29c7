"""From a model's output to sets, decisions and the test for shift, and the saved predictor."""
