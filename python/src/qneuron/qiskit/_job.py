"""Jobs, which have finished by the time that `run` returns so that Ctrl-C reaches the call."""

import uuid
from typing import Any

from qiskit.primitives import BasePrimitiveJob
from qiskit.providers import JobStatus, JobV1


class _Finished:
    _result: Any

    def result(self, timeout: float | None = None) -> Any:
        return self._result

    def status(self) -> JobStatus:
        return JobStatus.DONE

    def cancel(self) -> bool:
        return False


class PrimitiveJob(_Finished, BasePrimitiveJob):
    def __init__(self, result: Any) -> None:
        super().__init__(str(uuid.uuid4()))
        self._result = result

    def done(self) -> bool:
        return True

    def running(self) -> bool:
        return False

    def cancelled(self) -> bool:
        return False

    def in_final_state(self) -> bool:
        return True


class BackendJob(_Finished, JobV1):
    def __init__(self, backend: Any, result: Any) -> None:
        super().__init__(backend, result.job_id)
        self._result = result

    def submit(self) -> None:
        """Does nothing, since the job has already run."""
