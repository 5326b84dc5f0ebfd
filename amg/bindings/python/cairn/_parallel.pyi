from ._serial import Session as Session
from ._serial import for_open_mpi as for_open_mpi
from ._serial import mpi_library as mpi_library
