package oidc_test

import (
	"crypto/ed25519"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/go-json-experiment/json"

	"countersign/auth/oidc"
)

const redirectURL = "https://countersign.example/auth/callback"

type object = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// wantError checks that err holds want, or is nil if want is empty.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// A fake is a provider that misbehaves as no real one can be made to. It starts
// out correct, and a test edits it before the sign-in.
type fake struct {
	cfg                       oidc.Config
	metadata, token, userInfo object
	callback                  url.Values
	signingKey                ed25519.PrivateKey
	replace                   map[string]http.HandlerFunc // by path
}

func newFake(t *testing.T) *fake {
	public, private, _ := ed25519.GenerateKey(nil)
	f := &fake{signingKey: private, replace: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := f.replace[r.URL.Path]; handler != nil {
			handler(w, r)
			return
		}
		signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: f.signingKey}, nil))
		reply(http.StatusOK, object{
			discovery:   f.metadata,
			"/keys":     jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: public}}},
			"/token":    object{"access_token": "access", "token_type": "Bearer", "id_token": must(jwt.Signed(signer).Claims(f.token).Serialize())},
			"/userinfo": f.userInfo,
		}[r.URL.Path])(w, r)
	}))
	t.Cleanup(server.Close)
	issuer := server.URL
	f.cfg = oidc.Config{
		Issuer: issuer, ClientID: "client", ClientSecret: "secret", RolesClaim: "groups",
		Roles: map[string][]string{"credit": {"underwriter"}, "heads": {"underwriter", "admin"}},
	}
	f.metadata = object{
		"issuer": issuer, "authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token",
		"jwks_uri": issuer + "/keys", "userinfo_endpoint": issuer + "/userinfo",
		"id_token_signing_alg_values_supported": []string{"EdDSA"}, "authorization_response_iss_parameter_supported": true,
	}
	f.token = object{"iss": issuer, "aud": "client", "sub": "u1", "iat": in(0), "exp": in(time.Hour), "name": "Ada", "groups": []string{"credit"}}
	f.userInfo = object{"sub": "u1"}
	f.callback = url.Values{"code": {"code"}, "iss": {issuer}}
	return f
}

const discovery = "/.well-known/openid-configuration"

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func reply(status int, body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.MarshalWrite(w, body)
	}
}

func (f *fake) signIn(t *testing.T) (oidc.Identity, error) {
	client := must(oidc.New(f.cfg, redirectURL))
	_, flow, err := client.Begin(t.Context())
	if err != nil {
		return oidc.Identity{}, err
	}
	if _, edited := f.token["nonce"]; !edited {
		f.token["nonce"] = flow.Nonce
	}
	if !f.callback.Has("state") {
		f.callback.Set("state", flow.State)
	}
	return client.Finish(t.Context(), flow, f.callback)
}
