// C++ for OpenCL: templates, lambdas, references, and a variable that has a constructor.
// global=4 local=4
// options: -cl-std=CLC++2021
// expect: [42 + i * i + i for i in range(4)] + [202100]
#include <assert.h>

namespace shapes {
template <typename T> struct box {
    T value;
    box(T half_of_it) : value(mad24(half_of_it, 2, 0)) {}
    ~box() {}
    T operator()(const T &more) const { return value + more; }
};
// It is not the built-in, and must not hide that.
int max(int) { return 0; }
}

global shapes::box<int> answer(21);

kernel void test(global int *out, global const int *in)
{
    int i = in[get_global_id(0)];
    auto square = [&] { return i * i; };
    assert(i < 4);
    named_barrier_sync(0, 4);
    out[i] = answer(square()) + max(i, shapes::max(i));
    if (!i)
        out[4] = __OPENCL_CPP_VERSION__;
}
