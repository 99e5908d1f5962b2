# Two authorities, an intermediate, a server certificate from each, and two clients with keys in every form.
umask 077

# NAME ISSUER COMMON_NAME EXTENSION
issue() {
    [ -e "$1.key" ] || openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$1.key"
    echo "$4" > extension
    if [ "$1" = "$2" ]; then signer="-signkey $1.key"; else signer="-CA $2.crt -CAkey $2.key -CAcreateserial"; fi
    openssl req -new -key "$1.key" -subj "/CN=$3" | openssl x509 -req -days 2 $signer -extfile extension -out "$1.crt"
}

for name in first second; do issue $name $name "$name authority" basicConstraints=critical,CA:true; done
issue middle second intermediate basicConstraints=critical,CA:true
for issuer in first second middle; do issue server-$issuer $issuer server subjectAltName=IP:127.0.0.1; done
issue server-self server-self server subjectAltName=IP:127.0.0.1
cat server-middle.crt middle.crt > server-chain.crt
cp server-middle.key server-chain.key
cat first.crt second.crt > bundle.crt
cat middle.crt second.crt > chain.crt

openssl genpkey -algorithm RSA -out rsa.key
for name in rsa ec; do
    issue $name second postgres basicConstraints=CA:false
    openssl pkey -in $name.key -traditional -out $name-traditional.key
    openssl pkey -in $name.key -outform DER -out $name-der.key
    openssl pkey -in $name.key -aes256 -passout pass:hunter2 -out $name-encrypted.key
done
