package softkey_test

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"countersign/approvals/passkey"
	"countersign/approvals/passkey/softkey"
)

const origin, rpID = "https://approvals.bank.example", "bank.example"

var challenge = bytes.Repeat([]byte{0xfb}, 32)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRegisterThenSign(t *testing.T) {
	key := softkey.New(origin)
	created := must(key.CreateJSON(must(passkey.CreationOptions(rpID, "Bank", []byte("handle"), "Ada", challenge, nil))))
	credential, err := passkey.Register(created, challenge, origin, rpID)
	if err != nil || !reflect.DeepEqual(credential, key.Credential()) {
		t.Fatalf("Register = %+v, %v; want %+v", credential, err, key.Credential())
	}
	signed := must(key.GetJSON(must(passkey.RequestOptions(rpID, challenge, [][]byte{credential.ID}))))
	assertion, handle, err := passkey.ParseAssertion(signed)
	if err != nil || string(handle) != "handle" {
		t.Fatalf("ParseAssertion gave handle %q, %v", handle, err)
	}
	if err := passkey.Verify(credential, assertion, challenge, origin); err != nil {
		t.Fatal(err)
	}
	key.SkipUserVerification = true
	if err := passkey.Verify(credential, key.Assert(challenge), challenge, origin); !errors.Is(err, passkey.ErrUserNotVerified) {
		t.Fatalf("without user verification: %v", err)
	}
}

func TestRefusesWhatABrowserRefuses(t *testing.T) {
	key := softkey.New(origin)
	own := key.Credential()
	for name, options := range map[string][]byte{
		"excluded":     must(passkey.CreationOptions(own.RPID, "Bank", []byte("h"), "Ada", challenge, [][]byte{own.ID})),
		"another site": must(passkey.CreationOptions("ank.example", "Bank", []byte("h"), "Ada", challenge, nil)),
		"empty":        []byte("{}"),
	} {
		if _, err := key.CreateJSON(options); err == nil {
			t.Errorf("%s: a passkey was made", name)
		}
	}
	for name, options := range map[string][]byte{
		"not allowed":  must(passkey.RequestOptions(own.RPID, challenge, [][]byte{[]byte("other")})),
		"another site": must(passkey.RequestOptions("other.example", challenge, nil)),
		"empty":        []byte("{}"),
	} {
		if _, err := key.GetJSON(options); err == nil {
			t.Errorf("%s: the passkey signed", name)
		}
	}
}
