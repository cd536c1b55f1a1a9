#include "engine/sdk/python/native/binding.h"

namespace shardclock::python {

PyTypeObject* ClassTables::create(const Object& module, size_t size, destructor destroy) {
  methods_.emplace_back();
  properties_.emplace_back();
  add_slot(Py_tp_dealloc, destroy);
  add_slot(Py_tp_methods, methods_.data());
  add_slot(Py_tp_getset, properties_.data());
  add_slot(Py_tp_doc, const_cast<char*>(docstring_));
  slots_.emplace_back();

  unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE;
  if (!has_constructor_) flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyType_Spec spec{name_, static_cast<int>(size), 0, flags, slots_.data()};
  auto* type = reinterpret_cast<PyTypeObject*>(Object::own(PyType_FromSpec(&spec)).release());
  if (PyModule_AddType(module.get(), type) != 0) throw PythonError();
  return type;
}

}  // namespace shardclock::python
