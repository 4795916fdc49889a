"""Exercises for notebook 4: the normal equation."""

import numpy as np


def penalty_matrix(n: int) -> np.ndarray:
    """L for n features: the identity with a zero in its first corner, shape (n+1, n+1).

    >>> penalty_matrix(2)
    array([[0., 0., 0.],
           [0., 1., 0.],
           [0., 0., 1.]])
    """
    raise NotImplementedError  # replace this line with your code


def normal_equation(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The θ that solves (XᵀX + λL) θ = Xᵀy.

    X is (m, n+1) and y is (m,). The result is (n+1,).

    >>> normal_equation(np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([1.0, 5.0]), 6.0)
    array([3. , 0.5])
    """
    raise NotImplementedError  # replace this line with your code


def degrees_of_freedom(X: np.ndarray, lam: float) -> float:
    """The trace of X (XᵀX + λL)⁻¹ Xᵀ, the intercept included.

    X is (m, n+1). The result is one number.

    >>> print(degrees_of_freedom(np.array([[1.0, -1.0], [1.0, 1.0]]), 6.0))
    1.25
    """
    raise NotImplementedError  # replace this line with your code
