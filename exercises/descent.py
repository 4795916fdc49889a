"""Exercises for notebook 3: gradient descent."""

import numpy as np

from .cost import linear_cost


def linear_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of the linear cost J.

    Entry j is (1/m) Σ (θᵀx − y) xⱼ, plus (λ/m) θⱼ when j ≥ 1.
    theta is (n+1,), X is (m, n+1) and y is (m,). The result is (n+1,).

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> linear_gradient(np.array([1.0, 2.0]), X, np.array([0.0, 6.0]), 3.0)
    array([-1. ,  1.5])
    """
    raise NotImplementedError  # replace this line with your code


def weight_decay_step(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, alpha: float, lam: float
) -> np.ndarray:
    """θ after one update of all its entries at once.

    θⱼ becomes θⱼ (1 − αλ/m) − α (1/m) Σ (θᵀx − y) xⱼ, but θ₀ does not decay: its factor is 1.
    theta is (n+1,), X is (m, n+1) and y is (m,). The result is a new (n+1,) array.

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> weight_decay_step(np.array([1.0, 2.0]), X, np.array([0.0, 6.0]), 0.1, 3.0)
    array([1.1 , 1.85])
    """
    raise NotImplementedError  # replace this line with your code


def gradient_descent(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, alpha: float, lam: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pair (final θ, costs) after `steps` updates that start from theta.

    costs has steps + 1 entries: J at the starting θ, then J after each update.

    >>> X, y = np.array([[1.0, 0.0], [1.0, 1.0]]), np.array([0.0, 6.0])
    >>> print(*gradient_descent(np.array([1.0, 2.0]), X, y, 0.1, 3.0, 1))
    [1.1  1.85] [5.5   5.195]
    """
    raise NotImplementedError  # replace this line with your code


def max_learning_rate(X: np.ndarray, lam: float) -> float:
    """The α past which descent diverges: 2 / the largest eigenvalue of (XᵀX + λL)/m.

    X is (m, n+1). L is the (n+1)×(n+1) identity with a zero in its first corner.
    The result is one number.

    >>> print(max_learning_rate(np.array([[1.0, -1.0], [1.0, 1.0]]), 6.0))
    0.5
    """
    raise NotImplementedError  # replace this line with your code
