"""Exercises for notebook 2: the regularized cost."""

import numpy as np

from .overfitting import squared_error


def standardize(X_train: np.ndarray, X_new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pair (X_train, X_new), both scaled by the columns of X_train.

    From each column subtract its training mean, then divide by its training standard
    deviation (the one that divides by m). Column 0 is all ones: leave it alone. No other
    column is constant. X_train is (m, n+1) and X_new is (any, n+1); both keep their shapes.

    >>> train, new = standardize(np.array([[1, 2], [1, 6]]), np.array([[1, 9]]))
    >>> print(train.tolist(), new.tolist())
    [[1.0, -1.0], [1.0, 1.0]] [[1.0, 2.5]]
    """
    raise NotImplementedError  # replace this line with your code


def l2_penalty(theta: np.ndarray, lam: float, m: int) -> float:
    """The penalty (λ/2m) Σ θⱼ², summed over j = 1..n.

    theta is (n+1,) and m is the number of training examples. The result is one number.

    >>> print(l2_penalty(np.array([7.0, 3.0, -4.0]), 2.0, 10))
    2.5
    """
    raise NotImplementedError  # replace this line with your code


def linear_cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The cost J(θ) = (1/2m) [ Σ (θᵀx − y)² + λ Σ θⱼ² ], the last sum over j = 1..n.

    theta is (n+1,), X is (m, n+1) and y is (m,). The result is one number.

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> print(linear_cost(np.array([1.0, 2.0]), X, np.array([0.0, 6.0]), 3.0))
    5.5
    """
    raise NotImplementedError  # replace this line with your code
