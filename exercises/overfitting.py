"""Exercises for notebook 1: overfitting."""

import numpy as np


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The design matrix with columns 1, x, x², …, x^degree.

    x is (m,) and degree is 0 or more. The result is (m, degree + 1).

    >>> polynomial_features(np.array([2.0, 3.0]), 2)
    array([[1., 2., 4.],
           [1., 3., 9.]])
    """
    raise NotImplementedError  # replace this line with your code


def squared_error(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Half the mean squared residual: (1/2m) Σ (θᵀx − y)².

    theta is (n+1,), X is (m, n+1) and y is (m,). The result is one number.

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> print(squared_error(np.array([1.0, 2.0]), X, np.array([0.0, 6.0])))
    2.5
    """
    raise NotImplementedError  # replace this line with your code


def bias_variance(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The pair (bias², variance), each averaged over the points.

    predictions is (runs, points): a row for each refit. truth is (points,), free of noise.
    At one point, the bias is the mean prediction minus the truth, and the variance is the
    mean squared distance of the predictions from their own mean (divide by runs).

    >>> print(*bias_variance(np.array([[1.0, 4.0], [3.0, 4.0]]), np.array([2.0, 1.0])))
    4.5 0.5
    """
    raise NotImplementedError  # replace this line with your code
