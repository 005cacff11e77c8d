package wicket

import (
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// A Result is what an operation returns.
type Result struct {
	Data  any    // encoded as JSON
	Count *int   // the number of rows, if Data is a list
	Next  string // the cursor of the next page
	Note  string // what the caller must know, such as what was left out
	// Raw, if set, is a whole MCP result, which is passed on in place of the rest.
	Raw jsontext.Value
}

// A List is one page of rows. Its reply always carries a count.
type List[T any] struct {
	Items []T
	Next  string // the cursor of the next page
	Note  string // what the caller must know, such as what was left out
}

func (l List[T]) result() *Result {
	return &Result{Data: l.Items, Count: new(len(l.Items)), Next: l.Next, Note: l.Note}
}

func (*List[T]) dataType() reflect.Type { return reflect.TypeFor[[]T]() }

func (r Result) result() *Result { return &r }

func (*Result) dataType() reflect.Type { return nil }

// resultOf returns the result that an operation's output stands for. A nil *Result or *List is an empty one.
func resultOf(out any) *Result {
	whole, ok := out.(interface{ result() *Result })
	if !ok {
		return &Result{Data: out}
	}
	if v := reflect.ValueOf(out); v.Kind() == reflect.Pointer && v.IsNil() {
		return resultOf(reflect.New(v.Type().Elem()).Interface())
	}
	return whole.result()
}

// dataTypeOf returns the type of Data in the results that an output type gives, or nil if that can be any.
func dataTypeOf(out reflect.Type) reflect.Type {
	if out.Kind() == reflect.Interface {
		return nil
	}
	if whole, ok := reflect.New(indirect(out)).Interface().(interface{ dataType() reflect.Type }); ok {
		return whole.dataType()
	}
	return out
}
