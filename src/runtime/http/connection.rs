//! Answers the requests of one connection.

use std::convert::Infallible;
use std::pin::pin;

use axum::Router;
use axum::http::{HeaderValue, Request, Response, header};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;

use super::peer::Peer;
use super::room::Seat;
use super::watched::{AnswerBody, RequestBody, Stream};

/// Bounds a request's address and headers together, and what is buffered of a body.
const BUFFER_BYTES: usize = 128 * 1024;

pub(super) async fn serve(
    stream: TcpStream,
    peer: Peer,
    seat: Seat,
    routes: Router,
    stop: CancellationToken,
) {
    stream.set_nodelay(true).ok();
    let stream = TokioIo::new(Stream { stream, client: seat.client.clone() });
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        answer(request, &routes, &seat)
    });
    // The client's own clock covers the headers too.
    let mut options = http1::Builder::new();
    options.header_read_timeout(None).max_buf_size(BUFFER_BYTES);
    let mut connection = pin!(options.serve_connection(stream, service));
    let served = async {
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
        }
    };
    tokio::select! {
        biased;
        () = served => {}
        () = seat.client.given_up() => {}
    }
}

async fn answer(
    mut request: Request<Incoming>,
    routes: &TowerToHyperService<Router>,
    seat: &Seat,
) -> Result<Response<AnswerBody>, Infallible> {
    let answering = seat.client.begin_answer();
    request.extensions_mut().insert(seat.client.clone());
    let mut response =
        routes.call(request.map(|body| RequestBody { body, client: seat.client.clone() })).await?;
    // A client that asks without a pause would otherwise keep its seat for ever.
    if seat.is_room_full() {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    Ok(response.map(|body| AnswerBody { body, _answering: answering }))
}
