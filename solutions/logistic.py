"""Exercises for notebook 5: logistic regression."""

import numpy as np

from .cost import l2_penalty


def sigmoid(z: float | np.ndarray) -> np.ndarray:
    """1 / (1 + e^(−z)), entry by entry. z is a number or an array of any shape.

    >>> sigmoid(np.array([0.0, np.log(3)]))
    array([0.5 , 0.75])
    """
    ### BEGIN SOLUTION
    with np.errstate(over="ignore"):  # e^(−z) may overflow to inf, and 1/inf is the right 0
        return 1 / (1 + np.exp(-z))
    ### END SOLUTION


def map_features(x1: np.ndarray, x2: np.ndarray, degree: int) -> np.ndarray:
    """Every product of powers of x1 and x2 whose total degree is at most `degree`.

    Columns go by total degree, then by falling power of x1: 1, x1, x2, x1², x1·x2, x2², …
    x1 and x2 are (m,). The result is (m, (degree + 1)(degree + 2)/2).

    >>> map_features(np.array([2.0]), np.array([3.0]), 2)
    array([[1., 2., 3., 4., 6., 9.]])
    """
    ### BEGIN SOLUTION
    return np.column_stack(
        [x1 ** (total - k) * x2**k for total in range(degree + 1) for k in range(total + 1)]
    )
    ### END SOLUTION


def logistic_cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The cost J(θ) = −(1/m) Σ [ y log h + (1 − y) log(1 − h) ] + (λ/2m) Σ θⱼ².

    h is sigmoid(θᵀx), log is the natural logarithm, and the last sum is over j = 1..n.
    theta is (n+1,), X is (m, n+1) and y is (m,), all 0 or 1. The result is one number.
    The formula as it stands earns full marks.

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0]])
    >>> print(round(logistic_cost(np.array([-1.0, 2.0]), X, np.array([0, 1]), 3.0), 4))
    3.3133
    """
    ### BEGIN SOLUTION
    h = sigmoid(X @ theta)
    loss = -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))
    return loss + l2_penalty(theta, lam, len(y))
    ### END SOLUTION


def log_loss(z: np.ndarray, y: np.ndarray) -> float:
    """The mean logistic loss, from the scores z = θᵀx. It has no penalty.

    One example's loss is log(1 + e^z) − y·z. The result must be finite and right even at
    z = ±800, where e^z overflows. z and y are (m,). The result is one number.

    >>> print(log_loss(np.array([800.0, 800.0]), np.array([1, 0])))
    400.0
    """
    ### BEGIN SOLUTION
    return np.mean(np.logaddexp(0, z) - y * z)
    ### END SOLUTION


def logistic_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of the logistic cost J.

    Entry j is (1/m) Σ (h − y) xⱼ, plus (λ/m) θⱼ when j ≥ 1, with h = sigmoid(θᵀx).
    theta is (n+1,), X is (m, n+1) and y is (m,). The result is (n+1,).

    >>> X = np.array([[1.0, 1.0], [1.0, 1.0]])
    >>> logistic_gradient(np.array([-2.0, 2.0]), X, np.array([1, 1]), 3.0)
    array([-0.5,  2.5])
    """
    ### BEGIN SOLUTION
    m = len(y)
    gradient = X.T @ (sigmoid(X @ theta) - y) / m
    gradient[1:] += lam / m * theta[1:]
    return gradient
    ### END SOLUTION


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
    ### BEGIN SOLUTION
    costs = [log_loss(X @ theta, y) + l2_penalty(theta, lam, len(y))]
    for _ in range(steps):
        theta = theta - alpha * logistic_gradient(theta, X, y, lam)
        costs.append(log_loss(X @ theta, y) + l2_penalty(theta, lam, len(y)))
    return theta, np.array(costs)
    ### END SOLUTION


def predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The predicted labels: 1 where h = sigmoid(θᵀx) is 0.5 or more, else 0.

    theta is (n+1,) and X is (m, n+1). The result is (m,).

    >>> predict(np.array([-2.0, 1.0]), np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]))
    array([0, 1, 1])
    """
    ### BEGIN SOLUTION
    return (sigmoid(X @ theta) >= 0.5).astype(int)
    ### END SOLUTION
