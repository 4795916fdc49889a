"""Exercises for notebook 6: model selection."""

import numpy as np

from .normal import normal_equation
from .overfitting import squared_error


def kfold_indices(m: int, k: int) -> list[np.ndarray]:
    """A list of k integer arrays of consecutive indices that together cover 0..m−1.

    Their lengths are as equal as can be: the first m mod k are one longer than the rest.

    >>> kfold_indices(7, 3)
    [array([0, 1, 2]), array([3, 4]), array([5, 6])]
    """
    raise NotImplementedError  # replace this line with your code


def learning_curve(
    X: np.ndarray, y: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, lam: float, sizes: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The pair (training errors, validation errors), each with one entry per size.

    For each size, fit the first `size` rows of X and y with this λ, which is above 0.
    Measure squared_error (no penalty) on those same rows, and on all the validation rows.

    >>> X, y = np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([1.0, 5.0])
    >>> print(*learning_curve(X, y, np.array([[1.0, 2.0]]), np.array([7.0]), 2.0, [1, 2]))
    [0.  0.5] [18.  2.]
    """
    raise NotImplementedError  # replace this line with your code


def validation_curve(
    X: np.ndarray, y: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, lams: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pair (training errors, validation errors), each with one entry per λ in lams.

    For each λ, fit all of X and y. Measure squared_error (no penalty) on both sets.

    >>> X, y = np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([1.0, 5.0])
    >>> print(*validation_curve(X, y, np.array([[1.0, 2.0]]), np.array([7.0]), [0.0, 2.0]))
    [0.  0.5] [0. 2.]
    """
    raise NotImplementedError  # replace this line with your code


def cross_validate(X: np.ndarray, y: np.ndarray, lam: float, k: int) -> float:
    """The plain mean, over the k folds of kfold_indices, of the held-out squared_error.

    For each fold, fit all the other rows with this λ and measure the error on the fold.
    Neither shuffle nor rescale. X is (m, n+1) and y is (m,). The result is one number.

    >>> X = np.array([[1.0, -1.0], [1.0, 1.0], [1.0, -1.0], [1.0, 1.0]])
    >>> print(cross_validate(X, np.array([1.0, 5.0, 2.0, 2.0]), 2.0, 2))
    1.75
    """
    raise NotImplementedError  # replace this line with your code


def forward_selection(
    X: np.ndarray, y: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, count: int
) -> list[int]:
    """A list of `count` column indices, in the order in which they were chosen.

    Each round adds the column whose addition gives the least-squares fit (λ = 0) with the
    lowest validation error. Column 0 is in every fit, but is never returned or counted.

    >>> X = np.array([[1.0, 1.0, 0.0], [1.0, 0.0, 1.0], [1.0, 0.0, 2.0], [1.0, 1.0, 3.0]])
    >>> y = X @ np.array([1.0, 0.5, 2.0])
    >>> forward_selection(X, y, X, y, 2)
    [2, 1]
    """
    raise NotImplementedError  # replace this line with your code
