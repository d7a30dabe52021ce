import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from qneuron.sklearn import NeuronClassifier, activation_kernel


@parametrize_with_checks([NeuronClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_cross_validation_on_a_dask_cluster():
    rows, labels = load_iris(return_X_y=True)
    classifier = NeuronClassifier(random_state=1)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        scores = cross_val_score(classifier, rows, labels, n_jobs=2)
    assert scores.mean() > 0.9
    assert scores.tolist() == cross_val_score(classifier, rows, labels).tolist()


def test_kernel_is_the_squared_overlap():
    rows, labels = load_iris(return_X_y=True)
    states = np.exp(0.4j * rows) / 2
    assert activation_kernel(0.4 * rows[:5], 0.4 * rows[:3]) == pytest.approx(np.abs(states[:5] @ states[:3].conj().T) ** 2)
    assert SVC(kernel=activation_kernel).fit(0.4 * rows, labels).score(0.4 * rows, labels) > 0.9
