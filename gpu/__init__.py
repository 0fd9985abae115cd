def open_backend(threads, gpu_networks):
    raise RuntimeError("no gpu")
