import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from farina.pipeline.startup import pin_vector_width

pin_vector_width()  # as the command does, so that results made here and in a subprocess have the same bits
pytest.register_assert_rewrite("support")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1):
        yield
