//! A receiver below HTTP, for responses and connections that no library would make.

use std::time::Duration;

use sendoff::sinks::{WebhookConfig, WebhookSink};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

pub struct Raw {
    pub url: String,
    _task: AbortOnDropHandle<()>,
}

impl Raw {
    pub fn serving<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = socket.listen(1024).unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let (stream, _) = listener.accept().await.unwrap();
                connections.spawn(serve(stream));
            }
        });
        Self { url, _task: AbortOnDropHandle::new(task) }
    }

    pub fn sink(&self, timeout: Duration) -> WebhookSink {
        WebhookSink::new(&WebhookConfig::new(self.url.as_str()), timeout).unwrap()
    }
}

/// Reads a request whose payload is an object, and gives it whole.
pub async fn request(stream: &mut TcpStream) -> Option<String> {
    let mut request = Vec::new();
    while !request.ends_with(b"}") {
        stream.read_buf(&mut request).await.ok().filter(|&count| count > 0)?;
    }
    Some(String::from_utf8(request).unwrap())
}
