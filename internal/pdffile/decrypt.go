package pdffile

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	_ "crypto/sha512" // for crypto.Hash
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
)

// passwordPadding is what the empty password is padded to (ISO 32000-1, 7.6.3.3).
const passwordPadding = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"

// The ciphers, as a crypt filter's /CFM names them.
const methodRC4, methodAES128, methodAES256 = "V2", "AESV2", "AESV3"

// decrypter opens a file of the standard security handler whose user password is empty: one that only restricts its use.
type decrypter struct {
	key                        []byte
	streamMethod, stringMethod string
}

func (f *File) startDecrypting() error {
	dict := f.Trailer.Get("Encrypt")
	if dict.Kind == Null {
		return nil
	}
	f.lenient.Encrypted = true
	d := &decrypter{streamMethod: methodRC4, stringMethod: methodRC4}
	keyLength := 5
	switch version := dict.Get("V").Int(); {
	case version >= 4:
		method := func(key string) string { return dict.Get("CF").Get(dict.Get(key).Name()).Get("CFM").Name() }
		d.streamMethod, d.stringMethod, keyLength = method("StmF"), method("StrF"), md5.Size
	case version >= 2:
		keyLength = min(max(keyLength, dict.Get("Length").Int()/8), md5.Size)
	}
	if revision := dict.Get("R").Int(); revision >= 5 {
		d.key = aes256Key(dict, revision)
	} else if ids := f.Trailer.Get("ID").Items(); len(ids) > 0 {
		d.key = md5Key(dict, revision, keyLength, ids[0].Resolve().Bytes())
	} else {
		d.key = md5Key(dict, revision, keyLength, nil)
	}
	if f.tolerate(); d.key == nil || !dict.Get("Filter").Is("Standard") {
		return cmp.Or(f.err, ErrPassword)
	}
	f.lenient.crypt = d
	clear(f.objects)
	clear(f.lenient.containers)
	return nil
}

// md5Key follows algorithms 2, 4 and 5 of ISO 32000-1, 7.6.3. It returns nil if the password is not the empty one.
func md5Key(dict Value, revision, length int, id []byte) []byte {
	owner, user := dict.Get("O").Bytes(), dict.Get("U").Bytes()
	if len(owner) < 32 || len(user) < md5.Size {
		return nil
	}
	permissions, _ := strconv.ParseInt(string(dict.Get("P").Raw), 10, 64) // a wrong one gives a wrong key
	seed := slices.Concat([]byte(passwordPadding), owner[:32], binary.LittleEndian.AppendUint32(nil, uint32(permissions)), id)
	if revision >= 4 && string(dict.Get("EncryptMetadata").Raw) == "false" {
		seed = append(seed, 0xff, 0xff, 0xff, 0xff)
	}
	sum := md5.Sum(seed)
	check, rounds := []byte(passwordPadding), 1
	if revision >= 3 {
		for range 50 {
			sum = md5.Sum(sum[:length])
		}
		digest := md5.Sum(append(check, id...))
		check, rounds = digest[:], 20
	}
	for round := range rounds {
		key := bytes.Clone(sum[:length])
		for i := range key {
			key[i] ^= byte(round)
		}
		check = decryptRC4(key, check)
	}
	if !bytes.Equal(check[:md5.Size], user[:md5.Size]) {
		return nil
	}
	return sum[:length]
}

// aes256Key follows algorithm 2.A of ISO 32000-2, 7.6.4.3.
func aes256Key(dict Value, revision int) []byte {
	user, wrapped := dict.Get("U").Bytes(), dict.Get("UE").Bytes()
	if len(user) < 48 || len(wrapped) < 32 || !bytes.Equal(hashSalt(user[32:40], revision), user[:32]) {
		return nil
	}
	block, _ := aes.NewCipher(hashSalt(user[40:48], revision)) // fails only on another length of key
	cipher.NewCBCDecrypter(block, make([]byte, aes.BlockSize)).CryptBlocks(wrapped[:32], wrapped[:32])
	return wrapped[:32]
}

// hashSalt is algorithm 2.B for the empty password. Revision 5 stops after its first step.
func hashSalt(salt []byte, revision int) []byte {
	first := sha256.Sum256(salt)
	key := first[:]
	for round := 1; revision > 5; round++ {
		data := bytes.Repeat(key, 64)
		block, _ := aes.NewCipher(key[:16])
		cipher.NewCBCEncrypter(block, key[16:32]).CryptBlocks(data, data)
		sum := 0
		for _, b := range data[:16] {
			sum += int(b)
		}
		hash := [...]crypto.Hash{crypto.SHA256, crypto.SHA384, crypto.SHA512}[sum%3].New()
		hash.Write(data)
		if key = hash.Sum(nil); round >= 64 && int(data[len(data)-1]) <= round-32 {
			break
		}
	}
	return key[:32]
}

// decryptStrings respells every string in v. The Raw of what holds them still has the encrypted ones.
func (d *decrypter) decryptStrings(v *Value, number, generation int) {
	if v.Kind == String {
		plain := d.decrypt(d.stringMethod, v.Bytes(), number, generation)
		v.Raw = append(hex.AppendEncode([]byte{'<'}, plain), '>')
	}
	for i := range v.items {
		d.decryptStrings(&v.items[i], number, generation)
	}
}

// decrypt follows algorithms 1 and 1.A of ISO 32000-2, 7.6.3.
func (d *decrypter) decrypt(method string, data []byte, number, generation int) []byte {
	key := d.key
	if method != methodAES256 {
		seed := append(bytes.Clone(key), byte(number), byte(number>>8), byte(number>>16), byte(generation), byte(generation>>8))
		if method == methodAES128 {
			seed = append(seed, "sAlT"...)
		}
		sum := md5.Sum(seed)
		key = sum[:min(len(key)+5, md5.Size)]
	}
	switch method {
	case methodRC4:
		return decryptRC4(key, data)
	case methodAES128, methodAES256:
		return decryptAES(key, data)
	}
	return data
}

func decryptRC4(key, data []byte) []byte {
	stream, _ := rc4.NewCipher(key) // fails only on an empty or a huge key
	plain := make([]byte, len(data))
	stream.XORKeyStream(plain, data)
	return plain
}

func decryptAES(key, data []byte) []byte {
	block, err := aes.NewCipher(key)
	if err != nil || len(data) < 2*aes.BlockSize {
		return nil
	}
	plain := make([]byte, len(data)-len(data)%aes.BlockSize-aes.BlockSize)
	cipher.NewCBCDecrypter(block, data[:aes.BlockSize]).CryptBlocks(plain, data[aes.BlockSize:][:len(plain)])
	if padding := int(plain[len(plain)-1]); padding <= aes.BlockSize {
		return plain[:len(plain)-padding]
	}
	return plain
}
