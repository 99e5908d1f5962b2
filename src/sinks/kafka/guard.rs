//! Holds a Kafka client to the rule of [`egress`].
//!
//! Brokers name other brokers, so the addresses are known only as the client connects. librdkafka has a callback for
//! that, which its Rust wrapper does not offer.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::net::IpAddr;

use rdkafka::ClientContext;
use rdkafka::bindings::{rd_kafka_brokers_add, rd_kafka_conf, rd_kafka_conf_set_connect_cb};
use rdkafka::client::Client;

use crate::sinks::egress;

/// Guards a client that was made without any broker, and then tells it of `brokers`.
pub(super) fn start<C: ClientContext>(client: &Client<C>, brokers: &CString) {
    // SAFETY: The client is alive, and owns its configuration. Only a broker's thread reads this callback, as it is
    // about to connect, and there is no broker until the second call.
    unsafe {
        rd_kafka_conf_set_connect_cb(rd_kafka_conf(client.native_ptr()).cast_mut(), Some(connect));
        rd_kafka_brokers_add(client.native_ptr(), brokers.as_ptr());
    }
}

/// Begins to connect a socket that does not block, and gives 0 or an error's number.
unsafe extern "C" fn connect(
    socket: c_int,
    address: *const libc::sockaddr,
    length: c_int,
    _broker: *const c_char,
    _client: *mut c_void,
) -> c_int {
    // SAFETY: librdkafka passes a whole address of the family that it names.
    let target = unsafe {
        match c_int::from((*address).sa_family) {
            libc::AF_INET => IpAddr::from(
                address.cast::<libc::sockaddr_in>().read_unaligned().sin_addr.s_addr.to_ne_bytes(),
            ),
            libc::AF_INET6 => {
                IpAddr::from(address.cast::<libc::sockaddr_in6>().read_unaligned().sin6_addr.s6_addr)
            }
            _ => return libc::EAFNOSUPPORT,
        }
    };
    if egress::check(target).is_err() {
        return libc::EACCES;
    }
    // SAFETY: These are the arguments that librdkafka would itself have called it with.
    match unsafe { libc::connect(socket, address, length as libc::socklen_t) } {
        0 => 0,
        _ => io::Error::last_os_error().raw_os_error().filter(|&code| code != libc::EINPROGRESS).unwrap_or(0),
    }
}
