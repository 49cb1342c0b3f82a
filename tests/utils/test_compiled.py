from skembedviz._utils.compiled import kernel


def test_a_kernel_runs_where_no_cache_can_be_written():
    namespace = {}  # a function without a file has no folder for a cache
    exec("def double(x): return 2 * x", namespace)
    assert kernel()(namespace["double"])(21) == 42
