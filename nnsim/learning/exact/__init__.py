"""Arithmetic that undoes rounding: least squares to the last digit, and a perceptron's ties."""
