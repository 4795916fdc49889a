"""Exercises for notebook 5: logistic regression."""

import numpy as np

from .cost import l2_penalty


def sigmoid(z: float | np.ndarray) -> np.ndarray:
    """1 / (1 + e^(−z)), entry by entry. z is a number or an array of any shape.

    >>> sigmoid(np.array([0.0, np.log(3)]))
    array([0.5 , 0.75])
    """
    raise NotImplementedError  # replace this line with your code


def map_features(x1: np.ndarray, x2: np.ndarray, degree: int) -> np.ndarray:
    """Every product of powers of x1 and x2 whose total degree is at most `degree`.

    Columns go by total degree, then by falling power of x1: 1, x1, x2, x1², x1·x2, x2², …
    x1 and x2 are (m,). The result is (m, (degree + 1)(degree + 2)/2).

    >>> map_features(np.array([2.0]), np.array([3.0]), 2)
    array([[1., 2., 3., 4., 6., 9.]])
    """
    raise NotImplementedError  # replace this line with your code


def logistic_cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The cost J(θ) = −(1/m) Σ [ y log h + (1 − y) log(1 − h) ] + (λ/2m) Σ θⱼ².

    h is sigmoid(θᵀx), log is the natural logarithm, and the last sum is over j = 1..n.
    theta is (n+1,), X is (m, n+1) and y is (m,), all 0 or 1. The result is one number.
    The formula as it stands earns full marks.

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> print(round(logistic_cost(np.array([-1.0, 2.0]), X, np.array([0, 1]), 3.0), 4))
    3.3133
    """
    raise NotImplementedError  # replace this line with your code


def log_loss(z: np.ndarray, y: np.ndarray) -> float:
    """The mean logistic loss, from the scores z = θᵀx. It has no penalty.

    One example's loss is log(1 + e^z) − y·z. The result must be finite and right even at
    z = ±800, where e^z overflows. z and y are (m,). The result is one number.

    >>> print(log_loss(np.array([800.0, 800.0]), np.array([1, 0])))
    400.0
    """
    raise NotImplementedError  # replace this line with your code


def logistic_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of the logistic cost J.

    Entry j is (1/m) Σ (h − y) xⱼ, plus (λ/m) θⱼ when j ≥ 1, with h = sigmoid(θᵀx).
    theta is (n+1,), X is (m, n+1) and y is (m,). The result is (n+1,).

    >>> X = np.array([[1.0, 1.0], [1.0, 1.0]])
    >>> logistic_gradient(np.array([-2.0, 2.0]), X, np.array([1, 1]), 3.0)
    array([-0.5,  2.5])
    """
    raise NotImplementedError  # replace this line with your code


def logistic_descent(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, alpha: float, lam: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pair (final θ, costs) after `steps` updates θ − α∇J that start from theta.

    costs has steps + 1 entries: J at the starting θ, then J after each update. Take each
    from log_loss plus the penalty, so that it stays finite however large the scores are.

    >>> X, y = np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([0, 1])
    >>> theta, costs = logistic_descent(np.zeros(2), X, y, 0.5, 2.0, 1)
    >>> print(theta, np.round(costs, 4))
    [0.   0.25] [0.6931 0.6072]
    """
    raise NotImplementedError  # replace this line with your code


def predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The predicted labels: 1 where h = sigmoid(θᵀx) is 0.5 or more, else 0.

    theta is (n+1,) and X is (m, n+1). The result is (m,).

    >>> predict(np.array([-2.0, 1.0]), np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]))
    array([0, 1, 1])
    """
    raise NotImplementedError  # replace this line with your code
