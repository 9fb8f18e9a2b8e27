/**
 * The hand-written part of the Redis client. Only {@code dev.roundtrip.redis} may use it. It adds what the Vert.x
 * client lacks: a deadline for each command, batched writes, waiting for replicas, and a failover that sends no command
 * twice. docs/redis.md gives the reasons.
 */
package dev.roundtrip.redis.driver;
