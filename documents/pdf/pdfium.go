package pdf

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"runtime/debug"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
)

// A handle is a pointer or an integer of PDFium's C API.
type handle = uint64

// A library calls PDFium's C API in one instance. go-pdfium's own wrappers
// allocate, lock and make a UUID for each handle, which costs more than the
// work when there are several calls for every word.
//
// A failed call ends the whole job, so it panics with a trap, which untilTrap recovers.
type library struct {
	ctx       context.Context
	export    reflect.Value
	memory    memory
	functions map[string]function
	stack     [10]uint64
	out       handle // scratchSize bytes for results
}

type (
	function interface {
		CallWithStack(ctx context.Context, stack []uint64) error
	}
	memory interface {
		Read(offset, count uint32) ([]byte, bool)
	}
	trap struct{ error }
)

const scratchSize = 256

// bind reaches the module by reflection, because go-pdfium exports it under an internal type.
func bind(ctx context.Context, instance pdfium.Pdfium) *library {
	module := reflect.ValueOf(instance.GetImplementation()).Elem().FieldByName("Module")
	l := &library{
		ctx: ctx, export: module.MethodByName("ExportedFunction"), functions: map[string]function{},
		memory: module.MethodByName("Memory").Call(nil)[0].Interface().(memory),
	}
	l.out = l.alloc(scratchSize)
	return l
}

// untilTrap also turns a bug's panic into an error, since on a batch's goroutine it would end the whole service.
func untilTrap(job func() error) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case trap:
			err = failure
		default:
			err = fmt.Errorf("the PDF reader panicked: %v\n%s", failure, debug.Stack())
		}
	}()
	return job()
}

// get calls a function that only looks something up, and so needs no deadline, which costs time.
func (l *library) get(name string, args ...handle) handle {
	return l.invoke(context.Background(), name, args)
}

// do calls a function whose time depends on the file.
func (l *library) do(name string, args ...handle) handle {
	l.must(l.ctx.Err())
	return l.invoke(l.ctx, name, args)
}

// count is get for a function that returns a signed integer.
func (l *library) count(name string, args ...handle) int { return int(int32(l.get(name, args...))) }

// list yields the items of something, given the functions that count them and that get one.
func (l *library) list(count, get string, of handle) iter.Seq[handle] {
	return func(yield func(handle) bool) {
		for i := range l.count(count, of) {
			l.must(l.ctx.Err())
			if !yield(l.get(get, of, handle(i))) {
				return
			}
		}
	}
}

func (l *library) invoke(ctx context.Context, name string, args []handle) handle {
	f := l.functions[name]
	if f == nil {
		f = l.export.Call([]reflect.Value{reflect.ValueOf(name)})[0].Interface().(function)
		l.functions[name] = f
	}
	copy(l.stack[:], args)
	l.must(f.CallWithStack(ctx, l.stack[:]))
	return handle(uint32(l.stack[0]))
}

func (l *library) must(err error) {
	if err != nil {
		panic(trap{err})
	}
}

var errFailed = errors.New("PDFium failed")

// need returns a handle that PDFium must have given.
func (l *library) need(h handle) handle {
	if h == 0 {
		l.must(errFailed)
	}
	return h
}

func (l *library) alloc(size int) handle { return l.need(l.get("malloc", handle(size))) }

// bytes is a view of the instance's memory. It holds until the next call.
func (l *library) bytes(at handle, size int) []byte {
	view, ok := l.memory.Read(uint32(at), uint32(size))
	if !ok {
		l.must(errFailed)
	}
	return view
}

// results returns the 32-bit values that the last call wrote to out.
func (l *library) results() (values [6]uint32) {
	view := l.bytes(l.out, 4*len(values))
	for i := range values {
		values[i] = binary.LittleEndian.Uint32(view[4*i:])
	}
	return values
}

// floats is results for floats. Those that are not finite become 0.
func (l *library) floats() (values [6]float64) {
	for i, bits := range l.results() {
		if v := float64(math.Float32frombits(bits)); math.Abs(v) < 1e9 {
			values[i] = v
		}
	}
	return values
}

// key writes a dictionary key as a C string, away from the results.
func (l *library) key(name string) handle {
	at := l.out + scratchSize/2
	copy(l.bytes(at, scratchSize/2), name+"\x00")
	return at
}

// text calls a function whose last arguments are a buffer for UTF-16 and its size.
func (l *library) text(name string, args ...handle) string {
	size := int(l.do(name, append(args, 0, 0)...))
	if size <= 2 {
		return ""
	}
	buffer := l.alloc(size)
	defer l.get("free", buffer)
	l.do(name, append(args, buffer, handle(size))...)
	return string(utf16.Decode(l.units(buffer, size/2-1)))
}

func (l *library) units(at handle, count int) []uint16 {
	view, units := l.bytes(at, 2*count), make([]uint16, count)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(view[2*i:])
	}
	return units
}

func float(v float64) handle { return handle(math.Float32bits(float32(v))) }
func integer(v int) handle   { return handle(uint32(int32(v))) }
