use std::collections::{HashMap, HashSet};

use opal_dss::Reader;
use opal_dss::opal::{JobId, ProcessName, Vpid};

use crate::error::{Error, Result};
use crate::orte::name::{daemon_job, is_one_job, is_one_process, mpirun_of};
use crate::orte::uri::Uri;
use crate::routing::{Module, Tree};

/// The stage of a launch, as far as it affects routing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// The ordinary state.
    #[default]
    Running,
    /// The launch is being aborted. Relays may be dead, so mpirun sends broadcasts straight to
    /// every daemon.
    Aborting,
    /// This daemon is shutting down, so losing the lifeline is no longer fatal.
    Finalizing,
}

/// The routing state of one daemon, or of mpirun: where to send a frame for each other process.
///
/// Daemons of its own launch are reached through the [`Tree`], which takes no memory for them. Any
/// other process needs a route: see [`update_route`](Self::update_route).
///
/// ```
/// use opal_rml::opal_dss::opal::{JobId, ProcessName, Vpid};
/// use opal_rml::orte::Router;
/// use opal_rml::routing::{Module, Tree};
///
/// let daemon = |vpid| ProcessName { jobid: JobId(0x1234_0000), vpid: Vpid(vpid) };
/// let mut router = Router::new(daemon(1), Tree::new(Module::Binomial, 8))?;
/// assert_eq!(router.next_hop(daemon(7)), Some(daemon(3)));
///
/// router.route_lost(daemon(3))?;
/// assert!(router.children().eq([daemon(5)]));
/// assert!(router.route_lost(daemon(0)).is_err());
/// # Ok::<(), opal_rml::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Router {
    name: ProcessName,
    tree: Tree,
    /// The number of children in `tree`, lost or not.
    planned_children: usize,
    lifeline: Option<ProcessName>,
    phase: Phase,
    lost: HashSet<Vpid>,
    routes: HashMap<ProcessName, ProcessName>,
    contacts: HashMap<ProcessName, Uri>,
}

impl Router {
    /// Creates the router of the daemon `name`, with its parent as its [lifeline](Self::lifeline).
    ///
    /// # Errors
    ///
    /// [`Error::Unroutable`] if `name` is not a daemon in `tree`.
    pub fn new(name: ProcessName, tree: Tree) -> Result<Self> {
        let is_daemon = is_one_process(name) && name.jobid == daemon_job(name.jobid);
        if !is_daemon || !tree.contains(name.vpid) {
            return Err(Error::Unroutable { name });
        }
        Ok(Self::fresh(name, tree))
    }

    fn fresh(name: ProcessName, tree: Tree) -> Self {
        Self {
            name,
            tree,
            planned_children: tree.children(name.vpid).count(),
            lifeline: tree
                .parent(name.vpid)
                .map(|vpid| ProcessName { vpid, ..name }),
            phase: Phase::Running,
            lost: HashSet::new(),
            routes: HashMap::new(),
            contacts: HashMap::new(),
        }
    }

    /// Forgets the routes, contacts, lost daemons, phase and any chosen lifeline, and keeps the
    /// name and the tree. Use it after a restart, when every connection and address is stale.
    pub fn reset(&mut self) {
        *self = Self::fresh(self.name, self.tree);
    }

    /// Returns this daemon's name.
    pub fn name(&self) -> ProcessName {
        self.name
    }

    /// Returns the routing tree.
    pub fn tree(&self) -> Tree {
        self.tree
    }

    /// Resizes the tree to `daemons` daemons, counting mpirun, and returns whether that changed it.
    /// Daemons that were lost stay lost.
    ///
    /// # Errors
    ///
    /// [`Error::Unroutable`] if this daemon would not be among them.
    pub fn update_plan(&mut self, daemons: u32) -> Result<bool> {
        let tree = Tree::new(self.tree.module(), daemons);
        if tree == self.tree {
            return Ok(false);
        }
        if !tree.contains(self.name.vpid) {
            return Err(Error::Unroutable { name: self.name });
        }
        self.tree = tree;
        self.planned_children = tree.children(self.name.vpid).count();
        self.lost.retain(|&daemon| tree.contains(daemon));
        Ok(true)
    }

    /// Returns this daemon's parent in the tree. mpirun has none.
    pub fn parent(&self) -> Option<ProcessName> {
        self.tree
            .parent(self.name.vpid)
            .map(|vpid| self.daemon(vpid))
    }

    /// Returns this daemon's children in the tree, without those that are lost.
    pub fn children(&self) -> impl Iterator<Item = ProcessName> + Clone {
        self.living(self.tree)
    }

    /// Returns the daemons to pass a broadcast on to: the children or, in an
    /// [aborting](Phase::Aborting) mpirun, every daemon that is not lost.
    pub fn xcast_targets(&self) -> impl Iterator<Item = ProcessName> + Clone {
        if self.phase == Phase::Aborting && self.parent().is_none() {
            self.living(Tree::new(Module::Direct, self.tree.daemons()))
        } else {
            self.living(self.tree)
        }
    }

    /// Returns the number of children that are not lost, which Open MPI calls the number of routes.
    /// A daemon that was told to exit waits until this is 0.
    pub fn num_routes(&self) -> usize {
        let is_child = |&&daemon: &&Vpid| self.tree.parent(daemon) == Some(self.name.vpid);
        self.planned_children - self.lost.iter().filter(is_child).count()
    }

    /// Returns the process that a frame for `target` should be sent to, or `None` if there is no
    /// route or the next hop is lost.
    pub fn next_hop(&self, target: ProcessName) -> Option<ProcessName> {
        if !is_one_process(target) {
            return None;
        }
        if target.jobid == self.name.jobid {
            return self.hop_to_daemon(target);
        }
        let whole_job = ProcessName {
            vpid: Vpid::WILDCARD,
            ..target
        };
        let mpirun = Some(mpirun_of(target.jobid)).filter(|name| name.jobid != self.name.jobid);
        let mut keys = [target, whole_job].into_iter().chain(mpirun);
        match *keys.find_map(|key| self.routes.get(&key))? {
            via if via == self.name => Some(target),
            via if via.jobid == self.name.jobid => self.hop_to_daemon(via),
            via => Some(via),
        }
    }

    /// Returns whether there is a [next hop](Self::next_hop) for `target`.
    pub fn route_is_defined(&self, target: ProcessName) -> bool {
        self.next_hop(target).is_some()
    }

    /// Adds or replaces the route to `target`, and returns the one that it replaces.
    ///
    /// | `target` | `via` |
    /// |---|---|
    /// | A daemon of this launch | The next hop to use instead of the tree's. For a direct connection, pass `target` again, which also marks it as no longer lost |
    /// | A process of an application or, with the wildcard vpid, a whole job | The daemon that hosts it, which need not be the next hop |
    /// | A tool | The tool itself, or the daemon that it is connected to |
    /// | Another mpirun | That mpirun itself, or the daemon that it is connected to. The route serves all its jobs too |
    ///
    /// # Errors
    ///
    /// [`Error::Unroutable`] if either name is invalid or a wildcard where none can be.
    pub fn update_route(
        &mut self,
        target: ProcessName,
        via: ProcessName,
    ) -> Result<Option<ProcessName>> {
        let is_daemon = target.jobid == self.name.jobid;
        let is_whole_job = !is_daemon && is_one_job(target.jobid) && target.vpid == Vpid::WILDCARD;
        if target == self.name || !(is_one_process(target) || is_whole_job) {
            return Err(Error::Unroutable { name: target });
        }
        if !is_one_process(via) || (is_daemon && via == self.name) {
            return Err(Error::Unroutable { name: via });
        }
        if is_daemon && via == target {
            self.lost.remove(&target.vpid);
        }
        Ok(self.routes.insert(target, via))
    }

    /// Removes and returns the route that was added for `target`. A daemon is reached through the
    /// tree again.
    pub fn delete_route(&mut self, target: ProcessName) -> Option<ProcessName> {
        self.routes.remove(&target)
    }

    /// Returns the routes that were added, as `(target, via)` in no particular order.
    pub fn routes(&self) -> impl ExactSizeIterator<Item = (ProcessName, ProcessName)> {
        self.routes.iter().map(|(&target, &via)| (target, via))
    }

    /// Returns the *lifeline*: the process whose connection this daemon cannot lose without
    /// exiting. mpirun has none.
    pub fn lifeline(&self) -> Option<ProcessName> {
        self.lifeline
    }

    /// Changes the lifeline. A daemon that mpirun started directly should set it to mpirun.
    pub fn set_lifeline(&mut self, lifeline: ProcessName) {
        self.lifeline = Some(lifeline);
    }

    /// Returns the stage of the launch.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Sets the stage of the launch.
    pub fn set_phase(&mut self, phase: Phase) {
        self.phase = phase;
    }

    /// Records that the connection to `peer` is gone, and drops the routes through it.
    ///
    /// # Errors
    ///
    /// [`Error::LifelineLost`] if it was the lifeline, unless [finalizing](Phase::Finalizing). The
    /// daemon must then end its processes and exit.
    pub fn route_lost(&mut self, peer: ProcessName) -> Result<()> {
        if self.lifeline == Some(peer) && self.phase != Phase::Finalizing {
            return Err(Error::LifelineLost { lifeline: peer });
        }
        if peer != self.name {
            if peer.jobid == self.name.jobid && self.tree.contains(peer.vpid) {
                self.lost.insert(peer.vpid);
            }
            self.routes.retain(|_, &mut via| via != peer);
        }
        Ok(())
    }

    /// Returns the contact URI of `name`, if it is known.
    pub fn contact(&self, name: ProcessName) -> Option<&Uri> {
        self.contacts.get(&name)
    }

    /// Records where a process listens, and returns the URI that this replaces.
    pub fn add_contact(&mut self, uri: Uri) -> Option<Uri> {
        self.contacts.insert(uri.name(), uri)
    }

    /// Reads and records contact URIs from a callback buffer of Open MPI's `routed` framework,
    /// which holds pairs of a vpid in `job` and its URI. For the callbacks on tag 10, pass
    /// [`Contact::uri`](crate::orte::message::Contact::uri) to [`add_contact`](Self::add_contact)
    /// instead.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`], [`Error::BadText`], or [`Error::WrongPeer`] if a URI is another
    /// process's. Then nothing is taken, and `reader` has not moved.
    pub fn read_callback(&mut self, job: JobId, reader: &mut Reader<'_>) -> Result<()> {
        let uris = read_uris(reader, |reader| {
            let expected = ProcessName::new(job, reader.unpack()?);
            let uri: Uri = reader.unpack::<&str>()?.parse()?;
            match uri.name() {
                found if found == expected => Ok(uri),
                found => Err(Error::wrong_peer(expected, found)),
            }
        })?;
        self.contacts
            .extend(uris.into_iter().map(|uri| (uri.name(), uri)));
        Ok(())
    }

    /// Reads and records the contact URIs of other mpiruns, up to the end of the buffer. Each that
    /// has no route yet gets a direct one, which also serves all its jobs.
    ///
    /// # Errors
    ///
    /// [`Error::Payload`], [`Error::BadText`], or [`Error::Unroutable`] if a URI is not an
    /// mpirun's. Then nothing is taken, and `reader` has not moved.
    pub fn read_mpirun_update(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let uris = read_uris(reader, |reader| {
            let uri: Uri = reader.unpack::<&str>()?.parse()?;
            match uri.name() {
                name if name == mpirun_of(name.jobid) => Ok(uri),
                name => Err(Error::Unroutable { name }),
            }
        })?;
        for uri in uris {
            if uri.name().jobid != self.name.jobid {
                self.routes.entry(uri.name()).or_insert(uri.name());
            }
            self.add_contact(uri);
        }
        Ok(())
    }

    fn daemon(&self, vpid: Vpid) -> ProcessName {
        ProcessName { vpid, ..self.name }
    }

    fn living(&self, tree: Tree) -> impl Iterator<Item = ProcessName> + Clone {
        let children = tree.children(self.name.vpid);
        children
            .filter(|child| !self.lost.contains(child))
            .map(|child| self.daemon(child))
    }

    fn hop_to_daemon(&self, daemon: ProcessName) -> Option<ProcessName> {
        let hop = match self.routes.get(&daemon) {
            Some(&via) => via,
            None => self.daemon(self.tree.next_hop(self.name.vpid, daemon.vpid)?),
        };
        let is_lost =
            |name: ProcessName| name.jobid == self.name.jobid && self.lost.contains(&name.vpid);
        (!is_lost(hop)).then_some(hop)
    }
}

/// Reads entries to the end of the buffer, all or nothing.
fn read_uris<'de>(
    reader: &mut Reader<'de>,
    read_entry: impl Fn(&mut Reader<'de>) -> Result<Uri>,
) -> Result<Vec<Uri>> {
    let (mut ahead, mut uris) = (reader.clone(), Vec::new());
    while !ahead.is_at_end() {
        uris.push(read_entry(&mut ahead)?);
    }
    *reader = ahead;
    Ok(uris)
}
