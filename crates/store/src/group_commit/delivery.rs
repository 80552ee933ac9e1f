//! Hands verdicts back to waiting calls. Waking a task on another thread costs a system call, so only one waiter on
//! each thread is woken from outside, and it wakes the rest.

use std::thread::{self, ThreadId};

use tokio::sync::oneshot;

use super::Verdict;

pub(super) struct Waiter {
    thread: ThreadId,
    reply: oneshot::Sender<(Verdict, Neighbours)>,
}

/// Answered on drop, so that they are answered even if the waiter who carries them has gone.
#[derive(Default)]
struct Neighbours(Vec<(Waiter, Verdict)>);

impl Waiter {
    /// The future gives `None` if the waiter is dropped unanswered.
    pub fn new() -> (Self, impl Future<Output = Option<Verdict>>) {
        let (reply, answer) = oneshot::channel();
        (Self { thread: thread::current().id(), reply }, async { answer.await.ok().map(|(verdict, _)| verdict) })
    }

    fn answer(self, verdict: Verdict, neighbours: Neighbours) {
        let _ = self.reply.send((verdict, neighbours));
    }
}

impl Drop for Neighbours {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|(waiter, verdict)| waiter.answer(verdict, Self::default()));
    }
}

pub(super) fn deliver(waiters: Vec<Waiter>, verdicts: Vec<Verdict>) {
    let mut firsts: Vec<(Waiter, Verdict, Neighbours)> = Vec::new();
    for (waiter, verdict) in waiters.into_iter().zip(verdicts) {
        match firsts.iter_mut().find(|(first, ..)| first.thread == waiter.thread) {
            Some((.., neighbours)) => neighbours.0.push((waiter, verdict)),
            None => firsts.push((waiter, verdict, Neighbours::default())),
        }
    }
    firsts.into_iter().for_each(|(first, verdict, neighbours)| first.answer(verdict, neighbours));
}
