package verifycmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"countersign/verify"
)

// loadTrust joins --trust and --key.
func (o options) loadTrust() (trust verify.Trust, err error) {
	if o.trust != "" {
		if trust, err = readTrust(o.trust); err != nil {
			return trust, fmt.Errorf("--trust: %w", err)
		}
	}
	if o.key == "" {
		return trust, nil
	}
	key, err := verify.ReadTrust(strings.NewReader(o.key))
	if err != nil {
		notKey := err
		key, err = readTrust(o.key)
		// The error would repeat the argument, which may be a secret given by mistake.
		if _, unopened := errors.AsType[*fs.PathError](err); unopened {
			return trust, fmt.Errorf("--key: %w, and no file of that name can be read", notKey)
		}
	}
	switch {
	case err != nil:
		return trust, fmt.Errorf("--key: %w", err)
	case o.trust == "":
		return key, nil
	case !reflect.DeepEqual(key, verify.Trust{LogKey: key.LogKey}):
		return trust, errors.New("--key and --trust are both trust files: give one")
	case trust.LogKey != "" && trust.LogKey != key.LogKey:
		return trust, errors.New("--key and --trust name different log keys: give one")
	}
	trust.LogKey = key.LogKey
	return trust, nil
}

func readTrust(path string) (verify.Trust, error) {
	file, err := os.Open(path)
	if err != nil {
		return verify.Trust{}, err
	}
	defer file.Close()
	return verify.ReadTrust(file)
}
