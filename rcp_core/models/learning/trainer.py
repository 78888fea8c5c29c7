"""The entry to this package: train in as few batches as memory allows, or apply weights."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, portion
from rcp_core.models.learning.devices import is_gpu_fault, repeatable_arithmetic
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.learner import Learner, Output, Trained
from rcp_core.models.methods import METHODS
from rcp_core.tasks import Task

# On a CPU, wider batches only push each other out of the processor's cache.
CPU_BATCH_BYTES = 64 * 2**20
FREE_GPU_SHARE = 0.5
FLOATS_PER_ACTIVATION = 4  # itself, its gradient, and temporaries


def find_learner(method: str, task: Task) -> Learner:
    """Import and return the learner of the method with this name, for this task."""
    name = task.learners[method] if task.learners else METHODS[method].learner
    return pkgutil.resolve_name(f"rcp_core.models.learning.{name}")


def apply_weights(
    tensors: GraphTensors, member: BatchMember, arrays: Mapping[str, np.ndarray]
) -> Output:
    """A trained model's output on this graph, which need not be the one that it was trained on."""
    try:
        learner = find_learner(member.settings.method, tensors.task)
        with repeatable_arithmetic(), torch.no_grad():
            return learner.predict(tensors, member, tensors.weights(arrays))
    except (RuntimeError, MemoryError, LookupError, ValueError) as error:
        if isinstance(error, RcpError) or is_gpu_fault(error, tensors.device):
            raise  # `on_device` deals with a GPU's fault
        if not _is_out_of_memory(error):
            raise RcpError(f"The predictor's weights are damaged ({error}). Fit again.") from error
        raise RcpError(f"This graph does not fit in the memory of {tensors.device}.") from None


def _is_out_of_memory(error: Exception) -> bool:
    """Whether memory ran out. On a CPU, torch has no class of error for that."""
    on_cpu = "DefaultCPUAllocator" in str(error) or "bad_alloc" in str(error)
    return on_cpu or isinstance(error, torch.OutOfMemoryError | MemoryError)


def batch_size(tensors: GraphTensors, member: BatchMember) -> int:
    """Estimate how many members like this one can be trained at once on the device."""
    settings = member.settings
    if not METHODS[settings.method].batched:
        return 1
    hidden = settings.corrector_width * (settings.corrector_layers - 1)
    activations = tensors.nodes * (hidden + 2 * tensors.classes)
    pairs = len(member.split.correction) * tensors.classes**2
    needed = 4 * FLOATS_PER_ACTIVATION * (activations + pairs)
    on_gpu = tensors.device.type == "cuda"
    room = FREE_GPU_SHARE * torch.cuda.mem_get_info()[0] if on_gpu else CPU_BATCH_BYTES
    return max(1, int(room // needed))


def train_group(
    tensors: GraphTensors, count: int, member_at: Callable[[int], BatchMember], progress: Progress
) -> Iterator[tuple[BatchMember, Trained]]:
    """Train members that can share a batch, and yield each chunk's results as it finishes.

    Members are asked for chunk by chunk, so a long sweep holds only one chunk's inputs.
    """
    first = member_at(0)
    learner = find_learner(first.settings.method, tensors.task)
    done, size = 0, min(batch_size(tensors, first), count)
    while done < count:
        members = [member_at(index) for index in range(done, min(done + size, count))]
        share = portion(progress, done / count, (done + len(members)) / count)
        try:
            with repeatable_arithmetic():
                results = learner.train(tensors, members, share)
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
            if len(members) == 1:
                if is_gpu_fault(error, tensors.device):
                    raise  # `on_device` deals with it
                raise RcpError(
                    f"One model does not fit in the memory of the device {tensors.device}. "
                    "Lower the width or the layers, or choose another device."
                ) from None
            size = len(members) // 2
            continue
        yield from zip(members, results, strict=True)
        done += len(members)
