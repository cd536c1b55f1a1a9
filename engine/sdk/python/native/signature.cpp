#include "engine/sdk/python/native/signature.h"

#include <algorithm>

namespace shardclock::python {

Signature::Signature(std::string_view declaration, std::string_view receiver, std::string_view summary)
    : name_(declaration.substr(0, declaration.find('('))) {
  constexpr std::string_view kComma = ", ";
  std::string_view list = declaration.substr(name_.size() + 1, declaration.size() - name_.size() - 2);
  docstring_.append(name_).append("(").append(receiver);
  if (!receiver.empty()) docstring_.append(list.empty() ? ", /" : ", /, ");
  docstring_.append(list).append(")\n--\n\n").append(summary);

  while (!list.empty()) {
    const std::string_view parameter = list.substr(0, list.find(kComma));
    if (parameters_.emplace_back(parameter.substr(0, parameter.find('='))) == parameter) ++required_;
    list.remove_prefix(std::min(parameter.size() + kComma.size(), list.size()));
  }
}

Signature::Arguments Signature::match(PyObject* const* values, size_t positional, PyObject* keywords) const {
  check_count(positional);
  Arguments arguments{};
  for (size_t i = 0; i < kMostParameters; ++i) arguments[i] = i < positional ? values[i] : nullptr;
  const Py_ssize_t named = keywords == nullptr ? 0 : PyTuple_Size(keywords);
  for (Py_ssize_t i = 0; i < named; ++i) place(PyTuple_GetItem(keywords, i), values[positional + i], arguments);
  check_required(arguments);
  return arguments;
}

Signature::Arguments Signature::match(PyObject* positional, PyObject* keywords) const {
  const Py_ssize_t count = PyTuple_Size(positional);
  check_count(count);
  Arguments arguments{};
  for (Py_ssize_t i = 0; i < count; ++i) arguments[i] = PyTuple_GetItem(positional, i);
  PyObject *keyword = nullptr, *value = nullptr;
  for (Py_ssize_t next = 0; keywords != nullptr && PyDict_Next(keywords, &next, &keyword, &value) != 0;) {
    place(keyword, value, arguments);
  }
  check_required(arguments);
  return arguments;
}

void Signature::check_count(size_t positional) const {
  if (positional <= parameters_.size()) return;
  fail(PyExc_TypeError, "%s() takes at most %zu arguments (%zu given)", name(), parameters_.size(), positional);
}

void Signature::place(PyObject* keyword, PyObject* value, Arguments& arguments) const {
  if (!PyUnicode_Check(keyword)) fail(PyExc_TypeError, "keywords must be strings");
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (PyUnicode_CompareWithASCIIString(keyword, parameters_[i].c_str()) != 0) continue;
    if (arguments[i] != nullptr) fail(PyExc_TypeError, "%s() got multiple values for argument %R", name(), keyword);
    arguments[i] = value;
    return;
  }
  fail(PyExc_TypeError, "%s() got an unexpected keyword argument %R", name(), keyword);
}

void Signature::check_required(const Arguments& arguments) const {
  for (size_t i = 0; i < required_; ++i) {
    if (arguments[i] != nullptr) continue;
    fail(PyExc_TypeError, "%s() missing required argument '%s'", name(), parameters_[i].c_str());
  }
}

void Signature::name_in_error(size_t index) const {
  // Other exceptions need not be made from a message alone.
  const PyObject* raised = PyErr_Occurred();
  if (raised != PyExc_TypeError && raised != PyExc_ValueError && raised != PyExc_OverflowError) return;
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  PyErr_Format(type, "%s() argument '%s': %S", name(), parameters_[index].c_str(), value);
  for (PyObject* part : {type, value, traceback}) Py_XDECREF(part);
}

}  // namespace shardclock::python
