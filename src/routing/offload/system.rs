//! The four queues of Figure 3, and equations 1 to 5.

use serde::{Deserialize, Serialize};

use crate::routing::queue::Load;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Station {
    Uplink,
    Manet,
    Downlink,
    Cluster,
}

impl Station {
    pub const ALL: [Self; 4] = [Self::Uplink, Self::Manet, Self::Downlink, Self::Cluster];

    pub fn label(self) -> &'static str {
        ["uplink", "MANET", "downlink", "cluster"][self as usize]
    }
}

/// The sensors of one `[[sensor]]` table, which act as one: Poisson streams add up to a Poisson stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// λ, times their count and the load.
    pub rate: f64,
    /// 1/μ, in bits.
    pub size: f64,
    /// p
    pub share: f64,
    pub count: u32,
}

/// The tuples on the two paths. Their "service times" are sizes in bits, until a link's rate is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traffic {
    pub cloud: Load,
    pub cluster: Load,
}

#[derive(Clone, Debug, PartialEq)]
pub struct System {
    pub sensors: Vec<Sensor>,
    /// Bits a second, for each channel.
    pub uplink_rate: f64,
    pub manet_rate: f64,
    /// The mean seconds that one channel takes to fetch a tuple's missing images; 0 if the cache has them all.
    pub download_time: f64,
    /// 1/μ′
    pub processing_time: f64,
    /// By station.
    pub channels: [u32; 4],
}

impl System {
    pub fn total_rate(&self) -> f64 {
        self.sensors.iter().map(|sensor| sensor.rate).sum()
    }

    pub fn stated_shares(&self) -> Vec<f64> {
        self.sensors.iter().map(|sensor| sensor.share).collect()
    }

    /// The mean time that `station` takes over a tuple of this mean size.
    ///
    /// Equation 4 has the sizes of the MANET and the downlink the other way round. The text is followed: the tuple
    /// crosses the MANET, and the images cross the downlink.
    pub fn service_time(&self, station: Station, size: f64) -> f64 {
        match station {
            Station::Uplink => size / self.uplink_rate,
            Station::Manet => size / self.manet_rate,
            Station::Downlink => self.download_time,
            Station::Cluster => self.processing_time,
        }
    }

    /// Where a tuple goes after `station`, if anywhere.
    pub fn next(&self, station: Station) -> Option<Station> {
        match station {
            Station::Manet if self.download_time > 0.0 => Some(Station::Downlink),
            Station::Manet | Station::Downlink => Some(Station::Cluster),
            Station::Uplink | Station::Cluster => None,
        }
    }

    /// Equations 1 and 2, given each sensor's p.
    pub fn traffic(&self, shares: &[f64]) -> Traffic {
        self.sensors.iter().zip(shares).fold(Traffic::default(), |sum, (sensor, share)| Traffic {
            cloud: sum.cloud + Load::of(sensor.rate * (1.0 - share), sensor.size),
            cluster: sum.cluster + Load::of(sensor.rate * share, sensor.size),
        })
    }

    /// The traffic if every sensor sends this share to the cluster.
    pub fn even_traffic(&self, share: f64) -> Traffic {
        self.traffic(&vec![share; self.sensors.len()])
    }

    pub fn loads(&self, traffic: Traffic) -> [Load; 4] {
        [
            traffic.cloud.slowed(1.0 / self.uplink_rate),
            traffic.cluster.slowed(1.0 / self.manet_rate),
            Load::of(traffic.cluster.tuples, self.download_time),
            Load::of(traffic.cluster.tuples, self.processing_time),
        ]
    }

    pub fn utilisations(&self, traffic: Traffic) -> [f64; 4] {
        let loads = self.loads(traffic);
        Station::ALL.map(|station| loads[station as usize].utilisation(self.channels[station as usize]))
    }

    /// The utilisation of the uplink, and that of the busiest queue on the way to the cluster.
    pub fn bottlenecks(&self, traffic: Traffic) -> (f64, f64) {
        let [uplink, manet, downlink, cluster] = self.utilisations(traffic);
        (uplink, manet.max(downlink).max(cluster))
    }

    /// D_T of equation 5; `None` if some queue is unstable, or within rounding of it.
    pub fn backlog(&self, traffic: Traffic) -> Option<f64> {
        let is_stable = self.utilisations(traffic).iter().all(|&utilisation| utilisation < 1.0 - 1e-12);
        let backlogs =
            self.loads(traffic).into_iter().zip(self.channels).map(|(load, channels)| load.backlog(channels));
        backlogs.sum::<Option<f64>>().filter(|_| is_stable)
    }

    /// The marginal delays that a sensor with tuples of this size hears: from the uplink, and from the MANET, which
    /// adds its own to those passed back from the queues behind it.
    pub fn marginals(&self, loads: &[Load; 4], size: f64, knee: f64) -> (f64, f64) {
        let [uplink, manet, downlink, cluster] = Station::ALL.map(|station| {
            loads[station as usize].marginal(self.channels[station as usize], self.service_time(station, size), knee)
        });
        (uplink, manet + (downlink + cluster))
    }

    /// Whether the formulas are exact for these shares. Unequal sizes are exact only on an uplink with one channel:
    /// what leaves a MANET queue that mixes them is no longer a Poisson stream.
    pub fn is_exact(&self, shares: &[f64]) -> bool {
        let has_one_size = |uses: fn(f64) -> bool| {
            let mut sizes =
                self.sensors.iter().zip(shares).filter(|(_, share)| uses(**share)).map(|(sensor, _)| sensor.size);
            sizes.next().is_none_or(|first| sizes.all(|size| size == first))
        };
        has_one_size(|share| share > 0.0) && (self.channels[0] == 1 || has_one_size(|share| share < 1.0))
    }

    pub fn has_one_size(&self) -> bool {
        self.sensors.iter().all(|sensor| sensor.size == self.sensors[0].size)
    }
}
