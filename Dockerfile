# Run `./dev dist` first. The image holds that binary, the libraries that it loads and the public certificate roots.
ARG BASE=debian:12-slim

FROM ${BASE} AS parts
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates
ADD target/dist/sendoff-*.tar.gz /unpacked/
RUN install -D /unpacked/*/sendoff /image/usr/local/bin/sendoff \
    && install -D --mode 644 --target-directory /image/usr/share/doc/sendoff /unpacked/*/LICENSE-* \
    && /image/usr/local/bin/sendoff --version \
    && cp --parents --dereference --target-directory /image \
        $(ldd /image/usr/local/bin/sendoff | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt \
        /usr/share/doc/libc6/copyright /usr/share/doc/libgcc-s1/copyright /usr/share/doc/zlib1g/copyright \
    && echo 'sendoff:x:65532:65532::/:' > /image/etc/passwd

FROM scratch
COPY --from=parts /image /
ENV PATH=/usr/local/bin SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
USER 65532:65532
EXPOSE 3000
ENTRYPOINT ["sendoff"]
CMD ["serve", "--listen", "0.0.0.0:3000"]
