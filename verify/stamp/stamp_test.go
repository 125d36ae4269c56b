package stamp_test

import (
	"bytes"
	"crypto/x509"
	"errors"
	"strings"
	"testing"
	"time"

	"countersign/verify/stamp"
	"countersign/verify/stamp/stamptest"
)

var (
	checkpoint = []byte("example.com/log\n7\nAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n\n— example.com/log AAAAAAAAAAAA\n")
	another    = bytes.Replace(checkpoint, []byte("\n7\n"), []byte("\n8\n"), 1)
	noon       = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
)

func TestCheckCosignature(t *testing.T) {
	witness, namesake := stamptest.NewWitness(t, "witness.example"), stamptest.NewWitness(t, "witness.example")
	before := time.Now().Truncate(time.Second)
	cosigned := witness.Cosign(checkpoint)
	if at, err := stamp.CheckCosignature([]byte(cosigned), witness.Key); err != nil || at.Before(before) || at.After(time.Now()) {
		t.Errorf("got %v, %v", at, err)
	}
	if _, err := stamp.CheckCosignature([]byte(cosigned), namesake.Key); !errors.Is(err, stamp.ErrNotCosigned) {
		t.Errorf("another key of that name: %v", err)
	}
	moved := strings.Replace(cosigned, "\n7\n", "\n8\n", 1)
	if _, err := stamp.CheckCosignature([]byte(moved), witness.Key); err == nil || errors.Is(err, stamp.ErrNotCosigned) {
		t.Errorf("moved to another checkpoint: %v", err)
	}
}

func TestCheckToken(t *testing.T) {
	trusted, namesake := stamptest.NewAuthority("TSA", x509.ExtKeyUsageTimeStamping), stamptest.NewAuthority("TSA", x509.ExtKeyUsageTimeStamping)
	anyUse, shy := stamptest.NewAuthority("any use"), *trusted
	shy.OmitCertificate = true
	pool, err := stamp.Authorities(anyUse.PEM + trusted.PEM)
	if err != nil {
		t.Fatal(err)
	}
	token := trusted.Stamp(checkpoint, noon)
	if got, err := stamp.CheckToken(token, checkpoint, pool); err != nil || !got.Time.Equal(noon) || got.Authority != "CN=TSA" {
		t.Fatalf("got %+v, %v", got, err)
	}
	if _, err := stamp.CheckToken(token, checkpoint, nil); !errors.Is(err, stamp.ErrUntrustedAuthority) {
		t.Errorf("with no authorities: %v", err)
	}
	for name, c := range map[string]struct {
		token []byte
		want  string
	}{
		"another authority":      {namesake.Stamp(checkpoint, noon), "no trusted authority"},
		"before the certificate": {trusted.Stamp(checkpoint, noon.AddDate(-10, 0, 0)), "no trusted authority"},
		"another checkpoint":     {trusted.Stamp(another, noon), "another checkpoint"},
		"no certificate":         {shy.Stamp(checkpoint, noon), "lacks its signer's certificate"},
		"no timestamping usage":  {anyUse.Stamp(checkpoint, noon), "not for timestamping"},
		"an edited time":         {bytes.Replace(token, []byte("20260501"), []byte("20250501"), 1), "damaged"},
		"deep nesting":           {bytes.Repeat([]byte{0x30, 0x80}, stamp.MaxToken/2), "damaged"},
		"too large":              {make([]byte, stamp.MaxToken+1), "more than"},
	} {
		if _, err := stamp.CheckToken(c.token, checkpoint, pool); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	for n := range token {
		if _, err := stamp.CheckToken(token[:n], checkpoint, pool); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
}
