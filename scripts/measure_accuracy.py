"""Prints the accuracies of "Real digits" in docs/tutorial.md, on the data sets that scikit-learn ships."""

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import qneuron


def split_rows(data, training_count, split_count):
    """Yields the seed, the training rows and labels, and the test rows and labels of each split."""
    for seed in range(split_count):
        training, test = np.split(np.random.default_rng(seed).permutation(len(data.target)), [training_count])
        yield seed, data.data[training], data.target[training], data.data[test], data.target[test]


def measure_accuracy(name, model, *splits):
    """The model is a dictionary of flags for train, or a scikit-learn estimator."""
    scores = []
    for seed, rows, labels, test_rows, test_labels in split_rows(*splits):
        if isinstance(model, dict):
            trained = qneuron.train(rows, labels, seed=seed, holdout=0, **model)
            predictions = qneuron.classify(trained, test_rows, clip=True, formula=True).predictions
        else:
            predictions = model.fit(rows, labels).predict(test_rows)
        scores.append(np.mean(predictions == test_labels))
    print(f"{name}, {model}: {np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f}", flush=True)


def measure_one_against_rest(flags, *splits):
    scores = []
    for seed, rows, labels, test_rows, test_labels in split_rows(*splits):
        for digit in range(10):
            trained = qneuron.train(rows, labels, positive=digit, seed=seed, holdout=0, **flags)
            scores.append(balanced_accuracy_score(test_labels == digit, qneuron.classify(trained, test_rows).predictions == 1))
    print(f"one digit against the rest, {flags}: {np.mean(scores):.3f}", flush=True)


digits = datasets.load_digits()
binarized = [{"copies": 1}, {"model": "quadratic"}, {"model": "classical"}]
continuous = [{}, {"model": "amplitude"}, {"hidden": 16, "network": "dynamic"}, {"hidden": 16}]
peers = [LogisticRegression(max_iter=5000), MLPClassifier([16], max_iter=2000, random_state=0)]
for model in binarized + continuous + [make_pipeline(MinMaxScaler(), peer) for peer in peers]:
    measure_accuracy("digits", model, digits, 1200, 5)
for name in ("iris", "wine", "breast_cancer"):
    data = getattr(datasets, "load_" + name)()
    for model in ({}, make_pipeline(StandardScaler(), LogisticRegression())):
        measure_accuracy(name, model, data, round(0.7 * len(data.target)), 20)
for flags in [*binarized, {"model": "sine"}]:
    measure_one_against_rest(flags, digits, 1200, 5)
