// C++ for OpenCL 2021: a trait that only it has, a constructor, and Heddle's own functions.
// global=4 local=4
// options: -cl-std=CLC++2021
// expect: [42 + i for i in range(4)] + [202100]
#include <assert.h>

struct twice {
    int value;
    twice(int half_of_it) : value(mad24(half_of_it, 2, 0)) {}
    ~twice() {}
};

global twice answer(21);

kernel void test(global int *out, global const int *in)
{
    __remove_address_space<global const int>::type i = in[get_global_id(0)];
    assert(i < 4);
    named_barrier_sync(0, 4);
    out[i] = answer.value + i;
    if (!i)
        out[4] = __OPENCL_CPP_VERSION__;
}
