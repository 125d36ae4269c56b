package passkey

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/go-webauthn/webauthn/protocol/webauthncose"
)

// algorithms are those that we offer and accept, most preferred first.
var algorithms = []webauthncose.COSEAlgorithmIdentifier{
	webauthncose.AlgES256, webauthncose.AlgEdDSA, webauthncose.AlgRS256,
}

// A smaller RSA key is weak, and a larger one lets a forged key stall a verifier.
const minRSABits, maxRSABits = 2048, 8192

// parsePublicKey narrows the library's many algorithms, SHA-1 among them, to ours.
func parsePublicKey(cose []byte) (any, error) {
	key, err := webauthncose.ParsePublicKey(cose)
	if err != nil {
		return nil, fmt.Errorf("the passkey's public key is malformed: %w", err)
	}
	var algorithm int64
	switch k := key.(type) {
	case webauthncose.EC2PublicKeyData:
		algorithm = k.Algorithm
	case webauthncose.OKPPublicKeyData:
		algorithm = k.Algorithm
	case webauthncose.RSAPublicKeyData:
		if bits := new(big.Int).SetBytes(k.Modulus).BitLen(); bits < minRSABits || bits > maxRSABits {
			return nil, fmt.Errorf("the passkey's RSA key has %d bits, and needs %d to %d", bits, minRSABits, maxRSABits)
		}
		algorithm = k.Algorithm
	}
	if !slices.Contains(algorithms, webauthncose.COSEAlgorithmIdentifier(algorithm)) {
		return nil, errors.New("the passkey's algorithm is not ES256, EdDSA or RS256: use another authenticator")
	}
	return key, nil
}
