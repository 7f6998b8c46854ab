//! Typed buffers that are byte-exact with Open MPI and PMIx.
