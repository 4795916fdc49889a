"""Exercises for notebook 7: beyond ridge."""

import numpy as np

from .descent import linear_gradient
from .overfitting import squared_error


def soft_threshold(z: float | np.ndarray, t: float) -> np.ndarray:
    """sign(z) · max(|z| − t, 0), entry by entry. z is a number or an array, and t ≥ 0.

    >>> soft_threshold(np.array([-3.0, 0.5, 2.5]), 1.0)
    array([-2. ,  0. ,  1.5])
    """
    raise NotImplementedError  # replace this line with your code


def lasso(X: np.ndarray, y: np.ndarray, lam: float, sweeps: int) -> np.ndarray:
    """θ after `sweeps` sweeps of coordinate descent, starting from zeros.

    The cost is (1/2m) Σ (θᵀx − y)² + (λ/m) Σ |θⱼ|, the last sum over j = 1..n.
    A sweep visits j = 0, 1, …, n and each visit sees the newest θ. With xⱼ for column j and
    ρ = xⱼᵀ(y − Xθ + θⱼxⱼ), it sets θⱼ to soft_threshold(ρ, λ) / xⱼᵀxⱼ; θ₀ gets no threshold.
    X is (m, n+1) and y is (m,). The result is (n+1,).

    >>> lasso(np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([1.0, 5.0]), 3.0, 1)
    array([3. , 0.5])
    """
    raise NotImplementedError  # replace this line with your code


def early_stopping(
    theta: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    X_val: np.ndarray,
    y_val: np.ndarray,
    alpha: float,
    steps: int,
) -> tuple[np.ndarray, int]:
    """The pair (θ, step) with the lowest validation error along unpenalized descent.

    Step 0 is the starting theta and step s is θ after s updates with λ = 0. Look at all of
    steps 0..steps. If several share the lowest squared_error, return the first of them.

    >>> X, y = np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([-4.0, 4.0])
    >>> print(*early_stopping(np.zeros(2), X, y, X, np.array([-3.0, 3.0]), 0.5, 5))
    [0. 3.] 2
    """
    raise NotImplementedError  # replace this line with your code
