package engine

import (
	"reflect"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
	"modernc.org/quickjs"
)

// trackRejections has QuickJS call the prelude's "on rejected" for each promise that is rejected with no
// handler, and "on handled" if it gets one later. JavaScript cannot see that by itself, and package quickjs
// has no method for it, so this file speaks to the translated C library below that package.
func trackRejections(vm *quickjs.VM) {
	runtime := reflect.ValueOf(vm).Elem().FieldByName("runtime").Elem().FieldByName("cRuntime")
	// The library takes a Go function's value as a C function pointer.
	tracker := onRejection
	pointer := *(*uintptr)(unsafe.Pointer(&tracker))
	lib.XJS_SetHostPromiseRejectionTracker(nil, uintptr(runtime.Uint()), pointer, 0)
}

func onRejection(tls *libc.TLS, context uintptr, promise, reason lib.TJSValue, handled int32, _ uintptr) {
	name := "on rejected\x00"
	if handled != 0 {
		name = "on handled\x00"
	}
	arguments := [...]lib.TJSValue{promise, reason}
	const size = int(unsafe.Sizeof(arguments))
	// The library must get no pointer into Go's memory.
	block := tls.Alloc(size + len(name))
	defer tls.Free(size + len(name))
	copy(libc.GoBytes(block, size), unsafe.Slice((*byte)(unsafe.Pointer(&arguments)), size))
	copy(libc.GoBytes(block+uintptr(size), len(name)), name)

	global := lib.XJS_GetGlobalObject(tls, context)
	defer lib.XFreeValue(tls, context, global)
	function := lib.XJS_GetPropertyStr(tls, context, global, block+uintptr(size))
	defer lib.XFreeValue(tls, context, function)
	lib.XFreeValue(tls, context, lib.XJS_Call(tls, context, function, global, int32(len(arguments)), block))
}
