//! A loopback TCP proxy that fails as networks do.

use tokio::io::{AsyncReadExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Sound,
    /// Connections are closed, and so is each new one.
    Cut,
    /// Nothing passes and nothing is closed. Afterwards the bytes arrive late.
    BlackHole,
    /// A black hole after which the server has forgotten its connections, as after a failover. A client
    /// learns of that only when it sends something, so one that waits for an answer waits for ever.
    HalfOpen,
}

pub struct Proxy {
    pub port: u16,
    condition: watch::Sender<Condition>,
    _task: AbortOnDropHandle<()>,
}

impl Proxy {
    /// Forwards to `target_port` on loopback.
    pub async fn start(target_port: u16) -> Self {
        Self::start_on(0, target_port).await
    }

    pub async fn start_on(port: u16, target_port: u16) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let (condition, watcher) = watch::channel(Condition::Sound);
        let task = tokio::spawn(async move {
            loop {
                let (client, _) = listener.accept().await.expect("a proxy can accept connections");
                tokio::spawn(carry(client, target_port, watcher.clone()));
            }
        });
        Self { port, condition, _task: AbortOnDropHandle::new(task) }
    }

    pub fn set(&self, condition: Condition) {
        self.condition.send_replace(condition);
    }

    pub fn cut(&self) {
        self.set(Condition::Cut);
    }

    pub fn restore(&self) {
        self.set(Condition::Sound);
    }
}

async fn carry(
    mut client: TcpStream,
    target_port: u16,
    mut watcher: watch::Receiver<Condition>,
) -> Option<()> {
    {
        let mut forwarding = std::pin::pin!(forward(&mut client, target_port));
        loop {
            let condition = *watcher.borrow_and_update();
            match condition {
                Condition::Cut => return None,
                Condition::BlackHole => watcher.changed().await.ok()?,
                Condition::HalfOpen => break watcher.changed().await.ok()?,
                Condition::Sound => tokio::select! {
                    biased;
                    changed = watcher.changed() => changed.ok()?,
                    _ = &mut forwarding => return None,
                },
            }
        }
    }
    client.read_u8().await.ok().map(drop)
}

async fn forward(client: &mut TcpStream, target_port: u16) -> std::io::Result<()> {
    let mut target = TcpStream::connect(("127.0.0.1", target_port)).await?;
    client.set_nodelay(true)?;
    target.set_nodelay(true)?;
    copy_bidirectional(client, &mut target).await.map(drop)
}
