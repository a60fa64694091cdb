// Package seal encrypts and authenticates a few bytes, under a secret of any length.
//
//	sealed = base64(nonce:96, AES-256-GCM of the message)
//
// The nonce is a keyed digest of the message. So the same message seals to the same
// text, which keeps plans the same from run to run, and no two messages share a nonce.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
)

const keySize, nonceSize = 32, 12

var errShort = errors.New("the text is too short to be sealed")

// Seal returns a text that [Open] takes only with the same secret and context.
func Seal(secret []byte, context string, message []byte) (string, error) {
	aead, nonceKey, err := derive(secret, context)
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, nonceKey)
	mac.Write(message)
	nonce := mac.Sum(nil)[:nonceSize:nonceSize]
	return base64.RawURLEncoding.EncodeToString(aead.Seal(nonce, nonce, message, nil)), nil
}

// Open returns the message of a sealed text.
func Open(secret []byte, context, sealed string) ([]byte, error) {
	aead, _, err := derive(secret, context)
	if err != nil {
		return nil, err
	}
	data, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	if len(data) < nonceSize {
		return nil, errShort
	}
	return aead.Open(nil, data[:nonceSize], data[nonceSize:], nil)
}

func derive(secret []byte, context string) (_ cipher.AEAD, nonceKey []byte, _ error) {
	keys, err := hkdf.Key(sha256.New, secret, nil, context, 2*keySize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, nil, err
	}
	aead, err := cipher.NewGCM(block)
	return aead, keys[keySize:], err
}
