// An array that owns its memory and knows its space.
#pragma once

#include <utility>
#include <vector>

#include "linalg/exec/exec.hpp"

namespace cairn {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  // The elements are not initialised.
  Buffer(const Exec& exec, Offset size) : exec_(&exec), span_{nullptr, size}, held_(bytes()) {
    span_.data = static_cast<T*>(exec.allocate(held_));
  }
  // Counts someone else's memory as in use, and never writes or frees it.
  static Buffer borrow(const Exec& exec, Span<const T> memory) {
    Buffer buffer;
    buffer.exec_ = &exec;
    buffer.span_ = {const_cast<T*>(memory.data), memory.size};
    buffer.borrowed_ = true;
    exec.count(memory.bytes());
    return buffer;
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (exec_ == nullptr) return;
    if (borrowed_) {
      exec_->count(-bytes());
    } else {
      exec_->release(span_.data, held_);
    }
  }

  const Exec& exec() const { return *exec_; }
  Offset size() const { return span_.size; }
  Offset bytes() const { return span_.bytes(); }
  bool empty() const { return span_.empty(); }
  T* data() { return span_.data; }
  const T* data() const { return span_.data; }
  Span<T> span() { return span_; }
  Span<const T> view() const { return span_; }

  // Keeps the first elements. They move to a smaller block only if that frees enough to be worth a copy.
  void shrink(Offset size) {
    constexpr Offset least_freed = 1 << 18;
    span_.size = size;
    if (held_ - bytes() < least_freed) return;
    Buffer front(*exec_, size);
    exec_->copy(front.data(), data(), bytes());
    swap(front);
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(exec_, other.exec_);
    std::swap(span_, other.span_);
    std::swap(held_, other.held_);
    std::swap(borrowed_, other.borrowed_);
  }

  const Exec* exec_ = nullptr;
  Span<T> span_;
  Offset held_ = 0;  // The bytes that it allocated.
  bool borrowed_ = false;
};

template <class T>
void set_zero(const Exec& exec, Span<T> values) {
  exec.set_bytes(values.data, 0, values.bytes());
}

template <class T>
Buffer<T> zeros(const Exec& exec, Offset size) {
  Buffer<T> buffer(exec, size);
  set_zero(exec, buffer.span());
  return buffer;
}

template <class T>
void copy(const Exec& exec, In<T> from, Span<T> to) {
  exec.copy(to.data, from.data, from.bytes());
}

// Copies between two spaces, of which at least one is the host unless they are the same.
template <class T>
void copy(const Exec& source, In<T> from, const Exec& target, Span<T> to) {
  if (&source == &target) {
    source.copy(to.data, from.data, from.bytes());
  } else if (source.on_host()) {
    target.upload(to.data, from.data, from.bytes());
  } else {
    source.download(to.data, from.data, from.bytes());
  }
}

template <class T>
Buffer<T> clone(const Exec& target, const Buffer<T>& from) {
  Buffer<T> to(target, from.size());
  if (!from.empty()) copy(from.exec(), from.view(), target, to.span());
  return to;
}

template <class T>
Buffer<T> upload(const Exec& exec, const std::vector<T>& values) {
  Buffer<T> buffer(exec, static_cast<Offset>(values.size()));
  exec.upload(buffer.data(), values.data(), buffer.bytes());
  return buffer;
}

template <class T>
std::vector<std::remove_const_t<T>> download(const Exec& exec, Span<T> values) {
  std::vector<std::remove_const_t<T>> host(values.size);
  exec.download(host.data(), values.data, values.bytes());
  return host;
}

template <class T>
std::vector<T> download(const Buffer<T>& buffer) {
  return buffer.empty() ? std::vector<T>() : download(buffer.exec(), buffer.view());
}

template <class T>
std::remove_const_t<T> download_one(const Exec& exec, Span<T> values, Offset i) {
  std::remove_const_t<T> value;
  exec.download(&value, values.data + i, sizeof(T));
  return value;
}

}  // namespace cairn
