package evidence

import (
	"errors"

	"github.com/fxamacker/cbor/v2"
)

var errNotDeterministic = errors.New("it is not the deterministic CBOR of its members")

var encoding = func() cbor.EncMode {
	options := cbor.CoreDetEncOptions()
	options.NilContainers = cbor.NilContainerAsEmpty
	mode, err := options.EncMode()
	if err != nil {
		panic(err)
	}
	return mode
}()

// Encode returns the deterministic CBOR (RFC 8949, section 4.2) of one of this package's types.
func Encode(v any) []byte {
	data, err := encoding.Marshal(v)
	if err != nil {
		panic(err) // only a type that CBOR cannot hold fails, and that is a bug
	}
	return data
}
