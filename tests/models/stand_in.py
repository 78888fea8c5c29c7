"""A stand-in for a GPU: tensors that say they are on the device `meta`, and hold real values."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
aten = torch.ops.aten
# On a GPU, the host waits for these, as their results or their shapes depend on values.
WAITING = {aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten._unique2, aten.equal}
CROSSING = {aten.copy_, aten._to_copy, aten.index, aten.index_put_}  # they may take host tensors


class Remote(torch.Tensor):
    @staticmethod
    @torch.inference_mode(False)  # so that it can be a view of a tensor that is trained
    def __new__(cls, values):
        shape = {}
        if values.layout == torch.strided:
            shape |= {"strides": values.stride(), "storage_offset": values.storage_offset()}
        return cls._make_wrapper_subclass(
            cls, values.shape, dtype=values.dtype, device=DEVICE, **shape
        )

    def __init__(self, values):
        self.held = values

    @property
    def layout(self):
        return self.held.layout

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, *_, **__):
        raise AssertionError("a tensor of the device was used after training")


class Operations(TorchDispatchMode):
    """Runs each on the CPU. It refuses mixed devices, and counts the host's reads."""

    reads = 0

    def __torch_dispatch__(self, operation, _, arguments=(), keywords=None):
        keywords, kind = dict(keywords or {}), operation.overloadpacket
        tensors = [one for one in tree_leaves((arguments, keywords)) if torch.is_tensor(one)]
        remote = {id(one.held): one for one in tensors if isinstance(one, Remote)}
        on_host = [one for one in tensors if not isinstance(one, Remote) and one.ndim]
        assert not (remote and on_host) or kind in CROSSING, f"{operation} mixes devices"
        assert not any(one.is_meta for one in on_host), f"{operation} got a list as an index"
        target = keywords.get("device") or (DEVICE if remote else None)
        if kind is aten.copy_:
            target = arguments[0].device
        by_mask = kind is aten.index and any(one.dtype == torch.bool for one in tensors[1:])
        self.reads += bool(remote) and (kind in WAITING or by_mask or target != DEVICE)
        if target == DEVICE and "device" in keywords:
            keywords["device"] = torch.device("cpu")
        arguments, keywords = tree_map_only(Remote, lambda one: one.held, (arguments, keywords))
        result = operation(*arguments, **keywords)
        if target != DEVICE:
            return result
        return tree_map_only(
            torch.Tensor, lambda one: remote[id(one)] if id(one) in remote else Remote(one), result
        )


class Uploads(TorchFunctionMode):
    """These two would drop their values on the way to `meta`, before any operation is seen."""

    def __torch_function__(self, function, _, arguments=(), keywords=None):
        keywords = dict(keywords or {})
        if function in (torch.tensor, torch.as_tensor) and keywords.get("device") == DEVICE:
            return Remote(function(*arguments, **keywords | {"device": "cpu"}))
        return function(*arguments, **keywords)
