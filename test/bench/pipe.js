// The baseline: fastify and undici passing both bodies as streams, and metering nothing.
import fastify from 'fastify'
import { Pool } from 'undici'

const pool = new Pool(process.argv[2])
const app = fastify()
app.removeAllContentTypeParsers()
app.addContentTypeParser('*', (_request, _body, done) => done(null))
app.all('/*', async (request, reply) => {
  const { host: _host, connection: _connection, ...headers } = request.headers
  const answer = await pool.request({ path: request.url, method: request.method, headers, body: request.raw })
  return reply.code(answer.statusCode).type(answer.headers['content-type']).send(answer.body)
})
console.log(`listening on ${await app.listen({ host: '127.0.0.1', port: 0, backlog: 4096 })}`)
