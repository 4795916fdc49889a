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
    ### BEGIN SOLUTION
    return np.array_split(np.arange(m), k)
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    training, validation = [], []
    for size in sizes:
        theta = normal_equation(X[:size], y[:size], lam)
        training.append(squared_error(theta, X[:size], y[:size]))
        validation.append(squared_error(theta, X_val, y_val))
    return np.array(training), np.array(validation)
    ### END SOLUTION


def validation_curve(
    X: np.ndarray, y: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, lams: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pair (training errors, validation errors), each with one entry per λ in lams.

    For each λ, fit all of X and y. Measure squared_error (no penalty) on both sets.

    >>> X, y = np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([1.0, 5.0])
    >>> print(*validation_curve(X, y, np.array([[1.0, 2.0]]), np.array([7.0]), [0.0, 2.0]))
    [0.  0.5] [0. 2.]
    """
    ### BEGIN SOLUTION
    thetas = [normal_equation(X, y, lam) for lam in lams]
    training = [squared_error(theta, X, y) for theta in thetas]
    validation = [squared_error(theta, X_val, y_val) for theta in thetas]
    return np.array(training), np.array(validation)
    ### END SOLUTION


def cross_validate(X: np.ndarray, y: np.ndarray, lam: float, k: int) -> float:
    """The plain mean, over the k folds of kfold_indices, of the held-out squared_error.

    For each fold, fit all the other rows with this λ and measure the error on the fold.
    Neither shuffle nor rescale. X is (m, n+1) and y is (m,). The result is one number.

    >>> X = np.array([[1.0, -1.0], [1.0, 1.0], [1.0, -1.0], [1.0, 1.0]])
    >>> print(cross_validate(X, np.array([1.0, 5.0, 2.0, 2.0]), 2.0, 2))
    1.75
    """
    ### BEGIN SOLUTION
    errors = []
    for fold in kfold_indices(len(y), k):
        theta = normal_equation(np.delete(X, fold, axis=0), np.delete(y, fold), lam)
        errors.append(squared_error(theta, X[fold], y[fold]))
    return sum(errors) / k
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    chosen: list[int] = []

    def error_with(candidate: int) -> float:
        columns = [0, *chosen, candidate]
        theta = normal_equation(X[:, columns], y, 0)
        return squared_error(theta, X_val[:, columns], y_val)

    for _ in range(count):
        unused = [j for j in range(1, X.shape[1]) if j not in chosen]
        chosen.append(min(unused, key=error_with))
    return chosen
    ### END SOLUTION
