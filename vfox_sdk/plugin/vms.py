"""The one function that makes a VM."""

from ..hosts import Host
from ..lua.chunks import Compiler
from ..lua.vm import Vm
from ..system.system import System


def start_vm(host: Host, system: System, compiler: Compiler | None = None) -> Vm:
    """A fresh VM with the host's language and modules. `compiler` stands in for the host's, to add probes or faults."""
    vm = Vm(host.engine, host.language, system, compiler or host.compile)
    vm.services(host.loader).start_another_vm = lambda: start_vm(host, system, compiler)
    return vm
