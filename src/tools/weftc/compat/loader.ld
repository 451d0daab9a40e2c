/* Stands for the system's ICD loader when a host program is linked. */
INPUT(libOpenCL.so.1)
