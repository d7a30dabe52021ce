"""A scikit-learn classifier and kernel, whose neurons are simulated as circuits."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ._circuits import batch
from ._training import classify, train


class NeuronClassifier(ClassifierMixin, BaseEstimator):
    """Quantum neurons, or a network of them. The parameters are the flags of `qneuron train`.

    `shots` samples each activation when predicting, instead of taking it exactly. After `fit`,
    `model_` is the trained `qneuron.Model`.
    """

    def __init__(
        self,
        model: str | None = "phase",
        *,
        hidden: int | None = None,
        copies: int | None = None,
        epochs: int | None = None,
        shots: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.model = model
        self.hidden = hidden
        self.copies = copies
        self.epochs = epochs
        self.shots = shots
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, class_indices = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("training needs at least two classes, but y has only one class")
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        flags = {"hidden": self.hidden, "copies": self.copies, "epochs": self.epochs}
        self.model_ = train(rows, class_indices, model=self.model, seed=self.seed_, holdout=0, **flags)
        return self

    def _classify_rows(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return classify(self.model_, rows, clip=True, shots=self.shots, seed=self.seed_)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        predictions = self._classify_rows(X).predictions
        return np.asarray(self.classes_[predictions])

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(self._classify_rows(X).probabilities, float)


def activation_kernel(X: ArrayLike, Y: ArrayLike | None = None, *, model: str = "phase", **flags: Any) -> NDArray[np.float64]:
    """Returns the activations |⟨y|x⟩|² of every row of X against every row of Y, as a kernel for SVC."""
    rows, columns = check_array(X, dtype=np.float64), check_array(X if Y is None else Y, dtype=np.float64)
    return np.asarray(batch(rows, columns, model=model, **flags))
