import math

import pytest

from hypotest.ancestors import order_modular, uniform


@pytest.fixture
def use_kernels(monkeypatch):
    """Send problems of every size to the "numpy" or the "numba" kernels."""

    def use(name):
        limit = math.inf if name == "numpy" else -1
        monkeypatch.setattr(order_modular, "NUMPY_TRANSITIONS", limit)
        monkeypatch.setattr(uniform, "NUMPY_TERMS", limit)

    return use


@pytest.fixture(params=["numpy", "numba"])
def kernels(request, use_kernels):
    use_kernels(request.param)


@pytest.fixture(params=["order-modular", "uniform"])
def prior(request):
    return request.param


@pytest.fixture(params=["bdeu", "k2"])
def score(request):
    return request.param
