add_test(NAME compatibility_spec
         COMMAND clune_program tests/support/run.lua tests/compatibility/compatibility_spec.lua
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(compatibility_spec PROPERTIES LABELS spec)
# Loading clune.mpi starts MPI, which then keeps to this machine.
set_tests_properties(compatibility_spec PROPERTIES ENVIRONMENT "UCX_TLS=self,sm;HWLOC_COMPONENTS=-opencl,-gl")
