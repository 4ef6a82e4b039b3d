// The one import of this package, which is being renamed upstream.
export { Counter, Gauge, Histogram, Registry } from 'prom-client'
