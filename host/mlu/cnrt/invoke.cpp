// Launches by a kernel's address, with its arguments given one by one.
#include <cstring>
#include <vector>

#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;

namespace {

using Bytes = std::vector<std::byte>;

struct Signature {
  struct Field {
    std::uint32_t offset, bytes;
  };
  std::string key;
  std::uint32_t bytes = 0;
  std::vector<Field> fields;
};

// Under cnrt's lock. Never destroyed, since a static destructor may launch.
struct State {
  std::map<const void*, Signature> kernels;
  std::map<cnrtKernelParamsBuffer_t, std::vector<Bytes>> buffers;
  std::map<cnrtKernelInitParam_t, const void*> prepared;
};
State& state() {
  static State& state = *new State;
  return state;
}

template <typename Map>
auto& find(Map& map, typename Map::key_type key, cnrtRet_t result, const char* problem) {
  const auto found = map.find(key);
  if (found == map.end()) throw Failure{result, problem};
  return found->second;
}

const Signature& signature_of(const void* kernel) {
  return find(state().kernels, kernel, cnrtErrorNoKernel, "the function is not __mlu_global__");
}
std::vector<Bytes>& buffer_of(cnrtKernelParamsBuffer_t params) {
  return find(state().buffers, params, cnrtErrorArgsInvalid,
              "the parameter buffer was never made, or is destroyed");
}
const void*& kernel_of(cnrtKernelInitParam_t init) {
  return find(state().prepared, init, cnrtErrorArgsInvalid,
              "the init parameter was never made, or is destroyed");
}

// A struct of 9 to 16 bytes is two fields. An integer may be wider than its parameter.
Bytes pack(const Signature& kernel, const std::vector<Bytes>& given) {
  Bytes packed(kernel.bytes);
  auto field = kernel.fields.begin();
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto refuse = [&](const std::string& problem) {
      throw Failure{cnrtErrorArgsInvalid, "parameter " + std::to_string(i + 1) + " " + problem};
    };
    if (field == kernel.fields.end()) refuse("is more than the kernel has");
    const std::size_t size = given[i].size();
    const bool is_split = size > 8 && size <= 16 && field->bytes <= 8 &&
                          field + 1 != kernel.fields.end() && field[1].bytes + 8 <= size;
    if (size < field->bytes || (size > std::max(field->bytes, 8U) && !is_split)) {
      refuse("was added with " + std::to_string(size) + " bytes, and the kernel takes " +
             std::to_string(field->bytes));
    }
    for (std::size_t part = 0; part < (is_split ? 2 : 1); ++part, ++field) {
      std::memcpy(&packed[field->offset], &given[i][8 * part], field->bytes);
    }
  }
  if (field != kernel.fields.end()) {
    throw Failure{cnrtErrorArgsInvalid, "the kernel has more parameters than the " +
                                            std::to_string(given.size()) + " added"};
  }
  return packed;
}

template <typename Handle, typename Map>
cnrtRet_t create(const char* function, Handle* handle, Map& map) {
  return enter(function, [&](Runtime& runtime) {
    require(handle != nullptr, "the pointer is null");
    map[*handle = reinterpret_cast<Handle>(++runtime.handles)] = {};
  });
}

cnrtRet_t invoke(const char* function, const void* kernel, const cnrtKernelInitParam_t* init,
                 cnrtDim3_t dim, cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                 cnrtQueue_t queue) {
  return enter_launch(function, [=](Runtime& runtime, const char*& key) {
    const Signature& signature = signature_of(kernel);
    key = signature.key.c_str();
    require(init == nullptr || kernel_of(*init) == kernel,
            "cnrtInitKernelMemory was not called for this kernel");
    runtime.launch(key, pack(signature, buffer_of(params)), dim, type, queue);
  });
}

}  // namespace

void presil_mlu_describe(const void* kernel, const char* key, uint32_t bytes,
                         const uint32_t* layout, uint32_t count) {
  const std::scoped_lock hold(Runtime::lock());
  Signature& signature = state().kernels[kernel] = {key, bytes};
  for (std::size_t i = 0; i < count; ++i) {
    signature.fields.push_back({layout[2 * i], layout[2 * i + 1]});
  }
}

cnrtRet_t cnrtGetKernelParamsBuffer(cnrtKernelParamsBuffer_t* params) {
  return create(__func__, params, state().buffers);
}

cnrtRet_t cnrtKernelParamsBufferAddParam(cnrtKernelParamsBuffer_t params, const void* data,
                                         size_t bytes) {
  return enter(__func__, [=](Runtime&) {
    require(data != nullptr, "the pointer is null");
    require(bytes != 0 && bytes <= 1 << 20, "the size must be from 1 byte to 1 MiB");
    const auto* const first = static_cast<const std::byte*>(data);
    buffer_of(params).emplace_back(first, first + bytes);
  });
}

cnrtRet_t cnrtDestroyKernelParamsBuffer(cnrtKernelParamsBuffer_t params) {
  return enter(__func__, [=](Runtime&) {
    buffer_of(params);
    state().buffers.erase(params);
  });
}

cnrtRet_t cnrtCreateKernelInitParam(cnrtKernelInitParam_t* init) {
  return create(__func__, init, state().prepared);
}

cnrtRet_t cnrtInitKernelMemory(const void* kernel, cnrtKernelInitParam_t init) {
  return enter(__func__, [=](Runtime&) {
    signature_of(kernel);
    kernel_of(init) = kernel;
  });
}

cnrtRet_t cnrtDestroyKernelInitParamAndMemory(cnrtKernelInitParam_t init) {
  return enter(__func__, [=](Runtime&) {
    kernel_of(init);
    state().prepared.erase(init);
  });
}

cnrtRet_t cnrtInvokeKernel_V2(const void* kernel, cnrtDim3_t dim, cnrtKernelParamsBuffer_t params,
                              cnrtFunctionType_t type, cnrtQueue_t queue) {
  return invoke(__func__, kernel, nullptr, dim, params, type, queue);
}

cnrtRet_t cnrtInvokeKernel_V3(const void* kernel, cnrtKernelInitParam_t init, cnrtDim3_t dim,
                              cnrtKernelParamsBuffer_t params, cnrtFunctionType_t type,
                              cnrtQueue_t queue, void* /*extra*/) {
  return invoke(__func__, kernel, &init, dim, params, type, queue);
}
